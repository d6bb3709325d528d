// Walks along the floor of a valley: one coordinate is set, and the others are searched for. That
// shows what no Hessian can, where the valley bends or its curvature has faded.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/solve/active_bounds.hpp"

namespace thetahat::solve {

class Valley {
 public:
  using Point = std::vector<double>;

  /// Where a walk has ended.
  struct Finding {
    enum Kind {
      nothing,
      lower_ground,  ///< `point` is better than the one given, and a search should go on from it
      level_ground,  ///< `point` is far off and just as good
      limit,         ///< the objective settles as `edges` are approached together
    };
    Kind kind = nothing;
    Point point;
    /// The edge that was walked to, those of the coordinates that ran off with it, and those that
    /// were pinned.
    std::vector<Edge> edges;
  };

  /// A search has ended at `point`.
  Valley(Search& search, const model::Transform& coordinates, const th_objective& objective,
         std::span<const double> point);

  /// Steps to both sides, to tell an optimum from an inflection or a ridge.
  Finding sidestep(std::size_t coordinate);

  /// Walks from the search's origin, past its end, towards `edge`. The end itself may lie so far
  /// out that its derivatives are rounding error.
  Finding follow(Edge edge);

 private:
  struct Stop {
    Point point;
    double value;
  };

  void go_on(std::vector<Stop>& stops, std::size_t coordinate, double place);
  bool has_settled(const std::vector<Stop>& stops) const;
  Finding limit_of(Edge edge, const std::vector<Stop>& stops);
  std::vector<double> variances_at(const Point& point, std::size_t held);

  Search& search_;
  const model::Transform& coordinates_;
  const th_objective& objective_;
  Stop end_;
  double level_;  ///< a difference in the objective that is too small to act on
};

/// The place of a coordinate after some steps from the search's origin towards an edge. Each step
/// multiplies its parameter's distance by about 4.
double place_towards(Edge edge, int steps, const Search& search,
                     const model::Transform& coordinates);

}  // namespace thetahat::solve
