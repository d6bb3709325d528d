// One estimand's result.
#pragma once

#include "base/numerics/special.hpp"
#include "modelling/graph/ranges.hpp"

namespace thetahat::intervals {

/// NaN stands for none.
struct Estimate {
  double value = not_a_number;
  double se = not_a_number;
  double lower = not_a_number;
  double upper = not_a_number;
  double truth_cdf = not_a_number;  ///< the posterior probability below the truth
};

/// Sets the interval to estimate +- critical_value * se, on the scale that carries `domain` to the
/// whole line: its own, a log or a logit.
void set_wald_interval(Estimate& estimate, graph::Bounds domain, double critical_value);

/// How many standard errors an interval reaches to each side. It remembers its last answer, as
/// Student's quantile costs more than a small fit.
class CriticalValue {
 public:
  explicit CriticalValue(double level)
      : tail_((1 - level) / 2), value_(-numerics::normal_quantile(tail_)) {}

  /// For the normal, the degrees of freedom are infinite.
  double on(double degrees_of_freedom) {
    if (degrees_of_freedom != degrees_of_freedom_) {
      degrees_of_freedom_ = degrees_of_freedom;
      value_ = -numerics::student_t_quantile(degrees_of_freedom, tail_);
    }
    return value_;
  }

 private:
  double tail_, value_;
  double degrees_of_freedom_ = infinity;
};

}  // namespace thetahat::intervals
