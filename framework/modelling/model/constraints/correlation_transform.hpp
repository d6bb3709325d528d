// The transform of a correlation matrix R = L L', by the partial correlations z of a C-vine
// (Lewandowski, Kurowicka and Joe 2009).
//
// z[i,k] is that of outcomes i and k given those before k, and its coordinate is its logit between
// -1 and 1, so that z = tanh(u/2). With c = sqrt(1 - z^2), L[i,k] is z[i,k] times the product of
// the c before it in its row. R becomes singular only as a single coordinate goes to infinity.
#pragma once

#include <cstddef>
#include <vector>

#include "modelling/compiler/parameters.hpp"

namespace thetahat::model {

/// Each function does what CovarianceTransform's of the same name does.
class CorrelationTransform {
 public:
  CorrelationTransform(compiler::Covariance members, std::size_t first_coordinate);

  void to_parameters(const double* point, double* parameters);
  void from_parameters(const double* parameters, double* point) const;

  double least_unexplained(const double* point) const;
  std::size_t first_coordinate() const { return first_; }

  void times_transpose(const double* in, std::size_t in_stride, double* out,
                       std::size_t out_stride) const;
  void times_jacobian(const double* in, std::size_t in_stride, double* out,
                      std::size_t out_stride) const;
  double add_log_jacobian(const double* point, double* gradient, double* hessian,
                          std::size_t dimension) const;
  void add_curvature(const double* gradient, double* point_hessian, std::size_t dimension) const;

 private:
  /// Calls visit(parameter, coordinate, derivative) for each derivative that is not always 0.
  template <class Visit>
  void for_each_derivative(Visit visit) const;
  const double* factor_row(std::size_t i) const { return &factor_[i * side_]; }
  const double* change_by(std::size_t place) const { return &changes_[place * side_]; }

  compiler::Covariance members_;
  std::size_t first_, side_;
  std::vector<double> partial_, factor_;  ///< z by place, and L
  std::vector<double> changes_;           ///< for each coordinate, the derivative of its row of L
};

}  // namespace thetahat::model
