// The linear algebra of the multivariate normal.
#pragma once

#include <thetahat/vectors.hpp>

namespace thetahat::distributions {

using namespace sdk;

/// The lower triangular L with L L' = S. L is NaN from the first pivot that is negative.
class Cholesky {
 public:
  Cholesky(const Symmetric& matrix, std::size_t side);

  Expr operator()(std::size_t i, std::size_t j) const { return j <= i ? rows_[i][j] : 0; }
  Vector column(std::size_t j) const;

  /// L v, and the solution of L u = v.
  Vector times(const Vector& v) const;
  Vector solve(const Vector& v) const;

  /// log det L, which is half of log det S.
  Expr log_determinant() const;

 private:
  std::vector<Vector> rows_;
};

/// -(d' S^-1 d + log det S)/2 for a deviation d from the mean. As a formula, the second derivatives
/// by S would cost the seventh power of the length; as a kernel, they cost the fourth.
Expr normal_vector_exponent(const Vector& deviation, const Symmetric& covariance);

}  // namespace thetahat::distributions
