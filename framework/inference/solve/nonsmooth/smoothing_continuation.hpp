// From the optimum of a smoothed objective to that of the exact one (Chen 2012, on smoothing
// methods).
//
// The width shrinks tenfold at each stage, and Newton's method finds the optimum again. Once it is
// plain which kinks the optimum is on, the path is straight in the width: each stage then starts
// almost at its end, and the last one is extrapolated to a width of 0. At every stage the smoothed
// gradient is 0, which in the limit shows that 0 is a subgradient.
#pragma once

#include <vector>

#include "inference/solve/nonsmooth/damped_newton.hpp"
#include "inference/solve/nonsmooth/smoothing.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class SmoothingContinuation {
 public:
  /// The point is an optimum of the smoothed objective, on these bounds.
  SmoothingContinuation(Smoothing& smoothing, const Iterate& at, std::vector<ActiveBound> bounds);

  /// Moves the point, and leaves the objective exact.
  Termination follow();

  /// The width to within which the path has placed the kinks.
  double last_width() const { return width_; }

 private:
  void measure_gap();
  bool needs_another_stage(double size) const;
  bool take_stage(double size);
  void move_unless_worse(const std::vector<double>& candidate, double slack = 0);
  std::vector<double> extrapolated(double fraction_of_last_move) const;
  void go_to_width_zero();
  bool descends_along(const std::vector<double>& direction, double value) const;
  bool has_no_descent_direction() const;

  Smoothing& smoothing_;
  Iterate at_;
  DampedNewton newton_;

  // Of the last stage that succeeded.
  std::vector<ActiveBound> bounds_;
  std::vector<double> before_;  ///< the optimum of the stage before it
  double width_ = 0, value_ = 0;
  double gap_ = 0;  ///< between the smoothed objective and the exact one
};

}  // namespace thetahat::solve
