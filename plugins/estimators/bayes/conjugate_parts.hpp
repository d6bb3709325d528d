// The standard distributions that a conjugate posterior is a product of, each on its coordinates.
#pragma once

#include <functional>

#include "common.hpp"

namespace thetahat::bayes {

/// A coordinate's quantile as a function of the standard normal quantile, to about six digits:
/// cubic Hermite interpolation between exact values and derivatives, which are found on first use.
class QuantileTable {
 public:
  struct Knot {
    double quantile, log_density;
  };

  void forget() { knots_.clear(); }
  double at(double normal_score, const std::function<Knot(double)>& exact);

 private:
  std::vector<std::array<double, 2>> knots_;
};

/// A positive t for which b t^power is a gamma variable of rate 1. Its coordinate is log(t).
class GammaPower {
 public:
  explicit GammaPower(double power) : power_(power) {}

  /// Sets the shape and rate from the derivatives of the log density by the coordinate. False if
  /// the density is improper.
  bool match(double coordinate, double derivative, double second_derivative);

  double mode() const { return (std::log(shape_) - log_rate_) / power_; }
  double log_density(double coordinate) const;
  double transport(double normal);
  double marginal(std::uint32_t question, double at) const;

 private:
  double moment(double order) const;

  double power_;
  double shape_ = 0, log_rate_ = 0;
  QuantileTable table_;
};

/// Shares, whose coordinates are their log ratios to the first. A beta is a Dirichlet of 1 - p and
/// p.
class Dirichlet {
 public:
  /// Sets the alphas from the gradient of the log density, and its second derivative by the first
  /// coordinate, at the point 0, where all shares are equal. False if the density is improper.
  bool match(const Numbers& gradient, double second_derivative);

  double log_density_at_zero() const;
  void transport(const double* normals, double* coordinates);
  double marginal(std::size_t share, std::uint32_t question, double at) const;

 private:
  Numbers alphas_;
  double total_ = 0;
  std::vector<QuantileTable> tables_;
};

}  // namespace thetahat::bayes
