// An objective's value, slope and curvature at one point, and what they say of its minimum.
#pragma once

#include <vector>

#include "base/numerics/matrix.hpp"
#include "inference/solve/search.hpp"

namespace thetahat::solve {

/// An eigenvalue of the scaled Hessian under this is rounding error: that direction is flat.
inline constexpr double flat_curvature = 1e-11;

class Quadratic {
 public:
  explicit Quadratic(std::size_t dimension);

  /// By Cholesky's method, which allocates nothing. It needs a positive definite Hessian: if
  /// `independence` is 0, then `covariance`, `step` and `decrement` are not set.
  void take(const Search& search, const th_objective& objective, const double* point);

  /// Sets them for any finite Hessian, from its `spectrum`, leaving flat directions out.
  void decompose(const std::vector<double>& fallback_units);

  /// The change in the coordinates along an eigenvector, for a rise of 0.5 if it is not flat.
  std::vector<double> standard_error_along(std::size_t eigenvector) const;

  bool is_finite() const;

  double value = 0;
  std::vector<double> gradient, hessian;

  /// 1 - R^2 of the coordinate that the others explain best, or near it.
  double independence = 0;
  std::vector<double> covariance;  ///< the inverse Hessian
  std::vector<double> step;        ///< Newton's
  double decrement = 0;            ///< the square of the step's length in standard errors

  numerics::Spectrum spectrum;  ///< of the Hessian, scaled to a diagonal of ones
  std::vector<double> units;    ///< that scaling

 private:
  void solve();

  std::vector<double> scratch_;
};

}  // namespace thetahat::solve
