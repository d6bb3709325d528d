// Newton's method with a ridge and Armijo's line search, for one stage of smoothing. An optimizer
// plugin will not do: it stops on changes in the objective that are far larger than a late stage's.
#pragma once

#include <vector>

#include "inference/solve/search.hpp"

namespace thetahat::solve {

/// See tolerance::kink.
struct StageScales {
  double width, gap, size;
};

class DampedNewton {
 public:
  /// Takes the Hessian, and from it the units, at the point that it will move.
  explicit DampedNewton(const Iterate& at);

  /// Gives whether it reached a minimum.
  bool descend(const StageScales& stage);

  /// The last Hessian that it took.
  const Hessian& hessian() const { return hessian_; }
  /// Standard errors at the first stage, each given the other coordinates.
  const std::vector<double>& units() const { return units_; }
  /// The decrement that the rounding error of the coordinates alone can leave.
  double resolution() const;

 private:
  struct Step {
    double value, decrement;
    bool is_convex;  ///< the Hessian needed next to no ridge
  };

  /// Sets `step_`. None if the objective or the step is not finite.
  std::optional<Step> find_step(double width);
  bool search_line(const Step& step, double gap);

  Iterate at_;
  std::vector<double> gradient_, step_, units_, inverse_;
  Hessian hessian_, ridged_;
};

}  // namespace thetahat::solve
