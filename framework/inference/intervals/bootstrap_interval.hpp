// From an estimand's values in resamples to its standard error and its interval (Efron and
// Tibshirani 1993, chapters 6, 13 and 14).
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "inference/intervals/estimate.hpp"

namespace thetahat::intervals {

/// BCa's a = sum(U^3) / (6 sum(U^2)^1.5), where U is a unit's jackknife influence, less their mean.
class Acceleration {
 public:
  /// An influence that is not finite is left out.
  void add(double influence, double multiplicity);
  double value() const;

 private:
  std::array<double, 4> power_sums_{};
};

/// The percentile interval or, given an acceleration, BCa's. It sorts `values`. The p-value is
/// 1 less the level at which an end would be the null value. Gives false, and sets only the error,
/// if BCa has no bias correction, as all values lie on one side.
bool set_bootstrap_interval(Estimate& estimate, std::vector<double>& values, double level,
                            std::optional<double> acceleration, double null_value = not_a_number);

}  // namespace thetahat::intervals
