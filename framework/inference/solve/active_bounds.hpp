// An active-set method (Nocedal and Wright 2006, section 16.5) for optima on the bounds of the
// parameters, where a coordinate that is a log or a logit would run off for ever.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "inference/solve/search.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class ActiveBounds {
 public:
  /// `active` are the bounds on which the search has fixed coordinates already.
  explicit ActiveBounds(const Iterate& at, std::vector<ActiveBound> active = {})
      : at_(at), active_(std::move(active)) {}

  /// Fixes each coordinate on a bound that is no worse than where it stands. If there is none, it
  /// releases one that does better inside, never to fix it again unless the bound is a dependent
  /// one. Gives whether it did either.
  bool update() { return fix_those_no_worse() || release_one_better_inside(); }

  const std::vector<ActiveBound>& active() const { return active_; }
  /// A bound towards which the objective falls without limit, if one was seen.
  std::optional<ActiveBound> unbounded() const { return unbounded_; }

 private:
  bool fix_those_no_worse();
  bool release_one_better_inside();
  double value_with(std::size_t coordinate, double moved_to);
  /// Where to fix the coordinate, if the objective on that bound is no worse than `value`.
  std::optional<double> place_on(ActiveBound bound, double value);

  Iterate at_;
  std::vector<ActiveBound> active_;
  std::vector<std::size_t> released_;
  std::optional<ActiveBound> unbounded_;
};

}  // namespace thetahat::solve
