// Follows a ridge of the likelihood by profiling: one coordinate is set, and the others are
// searched for (Raue and others 2009). That shows what no Hessian can, where the ridge bends or its
// curvature has faded.
#pragma once

#include <vector>

#include "inference/solve/search.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

/// What following a ridge has found.
struct RidgeFinding {
  enum Kind {
    nothing,
    better_point,  ///< `point` is better than the search's, and a search should go on from it
    equal_point,   ///< `point` is far off and just as good
    limit,         ///< the objective settles as `bounds` are approached together
  };
  Kind kind = nothing;
  std::vector<double> point;
  /// The bound that was followed; then those of coordinates that ran off with it, or were pinned.
  std::vector<ActiveBound> bounds;
  double further_fall = 0;  ///< from `point` to the limit
};

class RidgeProfile {
 public:
  /// A search has ended at this point, which stays as it is.
  explicit RidgeProfile(const Iterate& end);

  /// Steps to both sides, to tell an optimum from an inflection or a ridge.
  RidgeFinding sidestep(std::size_t coordinate);

  /// Goes from the search's origin, past its end, towards `bound`. The end itself may lie so far
  /// out that its derivatives are rounding error.
  RidgeFinding follow(ActiveBound bound);

  /// As `follow`, for a ridge on which a coordinate leaves the range of doubles, or the Hessian
  /// loses its digits, while the objective still falls. Its limit is extrapolated.
  RidgeFinding extrapolate(ActiveBound bound);

 private:
  struct Stop {
    std::vector<double> point;
    double value;
  };

  Stop first_stop(std::size_t lead);
  std::vector<Stop> fine_stops(ActiveBound bound);
  void add_stop(std::vector<Stop>& stops, std::size_t coordinate, double place);
  bool has_settled(const std::vector<Stop>& stops) const;
  RidgeFinding limit_of(ActiveBound bound, const std::vector<Stop>& stops);
  std::vector<double> variances_at(const std::vector<double>& point, std::size_t fixed);

  Search& search_;
  Objective& objective_;
  Stop end_;
  double same_height_;
};

/// A coordinate's place after some steps from the search's origin towards a bound. Each step
/// multiplies its parameter's distance by about 4.
double place_towards(ActiveBound bound, int steps, const Search& search);

}  // namespace thetahat::solve
