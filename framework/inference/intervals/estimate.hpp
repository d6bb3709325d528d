// One estimand's result.
#pragma once

#include <span>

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
  /// Of the t that the interval rests on: infinite for the normal, and none for other intervals.
  /// For a test, those of its statistic, or of an F's numerator.
  double degrees_of_freedom = not_a_number;
  /// Only where it cannot be made from the above: see `wald_p_value`.
  double p_value = not_a_number;
  double denominator = not_a_number;  ///< the other degrees of freedom of an F
};

/// How many standard errors an interval reaches to each side. It remembers its last answer, as
/// Student's quantile costs more than a small fit.
class CriticalValue {
 public:
  explicit CriticalValue(double level)
      : tail_((1 - level) / 2), z_(numerics::normal_quantile(tail_)), value_(-z_) {}

  /// For the normal, the degrees of freedom are infinite.
  double on(double degrees_of_freedom) {
    if (degrees_of_freedom != degrees_of_freedom_) {
      degrees_of_freedom_ = degrees_of_freedom;
      value_ = -numerics::student_t_quantile(degrees_of_freedom, tail_, z_);
    }
    return value_;
  }

 private:
  double tail_, z_, value_;
  double degrees_of_freedom_ = infinity;
};

/// A value on the scale that carries `domain` to the whole line: its own, a log or a logit.
double unconstrained(double x, graph::Bounds domain);
double constrained(double h, graph::Bounds domain);
/// The standard error on that scale.
double unconstrained_error(const Estimate& estimate, graph::Bounds domain);

/// Sets the interval to the estimate +- t standard errors, on that scale. There is none without a
/// finite estimate and an error.
void set_wald_interval(Estimate& estimate, graph::Bounds domain, double degrees_of_freedom,
                       CriticalValue& critical_value);

/// The same on the normal, for many estimates that each have an error.
void set_wald_intervals(std::span<const double> values, const double* errors, graph::Bounds domain,
                        CriticalValue& critical_value, double* lower, double* upper);

/// The two-sided test that such an interval inverts. `null_value` must lie inside `domain`.
double wald_p_value(const Estimate& estimate, graph::Bounds domain, double null_value);

/// Sets a p-value that was found apart from the interval. Where their rounding or interpolation
/// differs, it moves to the side of 1 - level that the interval shows.
void set_p_value(Estimate& estimate, double p_value, double null_value, double level);

}  // namespace thetahat::intervals
