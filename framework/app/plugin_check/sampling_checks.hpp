// What an estimator's results must be like over many data sets. Each limit allows four Monte Carlo
// errors, beside what a correct estimator may show in a small sample.
#pragma once

#include <string>
#include <vector>

namespace thetahat::plugin_check {

/// One estimand's results, with a number for each fit. NaN stands for none.
struct Sampled {
  std::string name;
  std::vector<double> estimates, errors, lower_ends, upper_ends, truths;
  std::vector<double> truth_places;  ///< the posterior's distribution function at the truth
};

struct Moments {
  explicit Moments(const std::vector<double>& values);  ///< of those that are finite
  double error() const;                                 ///< of the mean

  double count = 0, mean = 0, sd = 0;
};

// Each throws a CheckFailure, and gives false if it had nothing to judge.
bool check_bias(const Sampled& sampled);
bool check_errors(const Sampled& sampled, double rows);
bool check_coverage(const Sampled& sampled, double level);
/// For truths that are drawn from the prior, whose places are then uniform (Cook, Gelman and Rubin
/// 2006).
bool check_calibration(const Sampled& sampled);

}  // namespace thetahat::plugin_check
