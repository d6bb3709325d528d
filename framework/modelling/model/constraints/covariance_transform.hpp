// The transform of a covariance matrix: S = T D T', with T unit lower triangular and D diagonal
// (the modified Cholesky decomposition; compare Pourahmadi 1999).
//
// D[k] is the variance of outcome k that the earlier outcomes leave unexplained, and its coordinate
// is log D[k]; T[i,k] is a regression coefficient, and its own coordinate. Each stands at the place
// of S[k,k] or S[i,k]. So a change of units only shifts or scales a coordinate, and S becomes
// singular only as a single coordinate goes to -infinity.
#pragma once

#include <cstddef>
#include <vector>

#include "modelling/compiler/parameters.hpp"

namespace thetahat::model {

/// Each function does what Transform's of the same name does, for this matrix's part of each list.
class CovarianceTransform {
 public:
  CovarianceTransform(compiler::Covariance members, std::size_t first_coordinate);

  void to_parameters(const double* point, double* parameters);
  /// If the parameters are not positive definite, their correlations are dropped.
  void from_parameters(const double* parameters, double* point) const;

  /// The least fraction of an outcome's variance that the earlier ones leave unexplained.
  double least_unexplained(const double* point) const;
  std::size_t first_coordinate() const { return first_; }

  void times_transpose(const double* in, std::size_t in_stride, double* out,
                       std::size_t out_stride) const;
  void times_jacobian(const double* in, std::size_t in_stride, double* out,
                      std::size_t out_stride) const;
  double add_log_jacobian(const double* point, double* gradient) const;
  /// Adds the part of the Hessian that comes from the transform's own second derivatives.
  void add_curvature(const double* gradient, const double* point_gradient, double* point_hessian,
                     std::size_t dimension) const;

 private:
  /// Calls visit(parameter, coordinate, derivative) for each derivative that is not always 0.
  template <class Visit>
  void for_each_derivative(Visit visit) const;

  compiler::Covariance members_;
  std::size_t first_, side_;
  std::vector<double> t_;  ///< a triangle, with ones on its diagonal
  std::vector<double> d_;
};

}  // namespace thetahat::model
