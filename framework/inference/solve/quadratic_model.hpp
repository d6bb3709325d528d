// An objective's second-order expansion at one point, and what that says of its minimum.
#pragma once

#include <vector>

#include "inference/solve/search.hpp"

namespace thetahat::solve {

struct QuadraticModel {
  explicit QuadraticModel(std::size_t dimension)
      : gradient(dimension), hessian(dimension), step(dimension), units(dimension) {}

  /// Expands the objective, and inverts its Hessian by Cholesky's method, which allocates nothing.
  /// If `independence` is then 0, the covariance, the step and the decrement are not set.
  void expand(const Search& search, Objective& objective, const double* point);
  void expand(const Iterate& at) { expand(at.search, at.objective, at.point.data()); }

  /// Sets those three for any finite Hessian, from its spectrum, and leaves flat directions out.
  /// A coordinate without curvature takes its unit from `fallback_units`.
  void decompose(const std::vector<double>& fallback_units);

  /// The move along an eigenvector for which the model rises by 0.5, unless it is flat.
  std::vector<double> standard_error_along(std::size_t eigenvector) const;

  bool is_finite() const;

  double value = 0;
  std::vector<double> gradient;
  Hessian hessian;

  /// 1 - R^2 of the coordinate that the others explain best, or near it.
  double independence = 0;
  std::vector<double> covariance;  ///< the inverse Hessian
  std::vector<double> step;        ///< Newton's
  double decrement = 0;            ///< the square of the step's length in standard errors

  numerics::Spectrum spectrum;  ///< of the Hessian, scaled to a diagonal of ones
  std::vector<double> units;    ///< of that scaling

 private:
  void set_step();
};

}  // namespace thetahat::solve
