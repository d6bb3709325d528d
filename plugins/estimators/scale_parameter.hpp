#pragma once

#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <thetahat/estimator.hpp>
#include <thetahat/math.hpp>
#include <vector>

namespace thetahat {

/// A positive scale that one coordinate sets, however it is written: s, sqrt(v), exp(log_s).
class ScaleParameter {
 public:
  ScaleParameter(sdk::Quantity scale, std::size_t coordinate, std::size_t dimension)
      : scale_(scale), coordinate_(coordinate), gradient_(dimension) {}

  std::size_t coordinate() const { return coordinate_; }

  struct Local {
    double value;
    double derivative;  ///< of log(value), by the coordinate
  };

  Local at(const double* point) {
    const double value = scale_.at(point, gradient_.data());
    return {value, gradient_[coordinate_] / value};
  }

  /// Moves the coordinate until the scale is `target`, or else to the bound nearest to `target`.
  Local move_to(double target, double* point) {
    double& u = point[coordinate_];
    Local local = at(point);
    const double towards =
        (target - local.value) * local.derivative < 0 ? -sdk::infinity : sdk::infinity;
    if (target > 0 && approach(target, point, local)) return local;

    const Local nearest = local;
    for (const double end : {towards, 0.0}) {
      u = end;
      local = at(point);
      const bool is_closer = std::abs(local.value - target) <= std::abs(nearest.value - target);
      if (std::isinf(end) ? is_closer : local.value == target) return local;
    }
    throw std::runtime_error("no value of the sd's parameter gives the spread of the residuals");
  }

 private:
  /// Newton's method on the logarithm. A step is halved if it does not come closer, or if it
  /// overshoots to where the scale has all but stopped at a bound.
  bool approach(double target, double* point, Local& local) {
    double& u = point[coordinate_];
    double gap = std::log(target / local.value);
    double from = u;
    double step = gap / local.derivative;
    for (int round = 0; round < 2000 && std::isfinite(step) && std::abs(gap) > 1e-15; ++round) {
      u = from + step;
      if (u == from) break;
      const Local next = at(point);
      const double next_gap = std::log(target / next.value);
      const bool is_stranded = gap * next_gap < 0 && !(next.derivative / local.derivative > 1e-3);
      if (std::abs(next_gap) < std::abs(gap) && !is_stranded) {
        from = u;
        local = next;
        gap = next_gap;
        step = gap / local.derivative;
      } else {
        step /= 2;
      }
    }
    u = from;
    return std::abs(gap) < 1e-12;
  }

  sdk::Quantity scale_;
  std::size_t coordinate_;
  std::vector<double> gradient_;
};

}  // namespace thetahat
