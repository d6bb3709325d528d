// Wald's test that several functions r of the parameters are all 0. With the covariance V of their
// estimates, the quadratic form r'V^-1 r is about chi-squared on their number q.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/intervals/estimate.hpp"

namespace thetahat::intervals {

/// The distribution that the quadratic form is referred to: `scale` times the form, over q, is F on
/// q and `denominator`. An infinite denominator stands for the chi-squared, and NaN for no test.
struct Reference {
  double denominator = infinity;
  double scale = 1;

  /// For a V that is about Wishart on these degrees of freedom (Hotelling 1931).
  static Reference hotelling(double degrees_of_freedom, std::size_t count);
  /// From the degrees of freedom of each principal component (Fai and Cornelius 1996), as lmerTest.
  static Reference of_components(std::span<const double> degrees_of_freedom);
};

struct Restrictions {
  std::vector<double> values, covariance;
  Reference reference;
};

/// Nothing unless the matrix of `size` rows is positive definite by more than rounding.
std::optional<std::vector<double>> inverse_of(const std::vector<double>& covariance,
                                              std::size_t size);

/// The statistic with its degrees of freedom and p-value; or nothing if V is singular or missing.
std::optional<Estimate> wald_test(const Restrictions& restrictions);

}  // namespace thetahat::intervals
