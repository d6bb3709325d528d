// Optima on the edge of the parameter space, where a log or logit coordinate runs off for ever.
#pragma once

#include <optional>
#include <vector>

#include "inference/solve/search.hpp"

namespace thetahat::solve {

/// An end of a coordinate: `side` is -1 or 1. With 0, the coordinate is pinned where it stands, as
/// it puts an end of the support on an observed value.
struct Edge {
  std::size_t coordinate;
  int side;
};

class Edges {
 public:
  /// `held` are the edges that the search holds already.
  Edges(Search& search, const model::Transform& coordinates, const th_objective& objective,
        double* point, std::vector<Edge> held = {})
      : search_(search),
        coordinates_(coordinates),
        objective_(objective),
        point_(point, coordinates.dimension()),
        held_(std::move(held)) {}

  /// Holds each coordinate on an edge that is no worse than where it stands. Gives whether any.
  bool hold_those_no_worse();
  /// Frees each held coordinate that does better inside, never to hold it again. Likewise.
  bool release_those_better_inside();

  const std::vector<Edge>& held() const { return held_; }
  /// An edge towards which the objective falls without limit, if one was seen.
  std::optional<Edge> unbounded() const { return unbounded_; }

 private:
  double value_with(std::size_t coordinate, double moved_to);
  /// Where to hold the coordinate, if that edge is no worse than `value`.
  std::optional<double> reach(Edge edge, double value);

  Search& search_;
  const model::Transform& coordinates_;
  const th_objective& objective_;
  std::span<double> point_;
  std::vector<Edge> held_;
  std::vector<std::size_t> released_;
  std::optional<Edge> unbounded_;
};

/// The parameter's value on an edge: a bound, or an infinity.
double value_at(Edge edge, const model::Transform& coordinates);

/// The change in an objective of this size that is too small to mean anything.
double negligible(double value);

}  // namespace thetahat::solve
