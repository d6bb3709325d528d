// Small dense matrices, for an estimator's own algebra:
//
//   const sdk::Matrix x(rows, 2, values), xt = x.transposed();
//   const sdk::Cholesky factors(xt * x);
//   if (!factors) throw sdk::Failure(TH_FAILURE_NOT_IDENTIFIED, "the columns are collinear");
//   const sdk::Matrix b = factors.solve(xt * y), covariance = variance * factors.inverse();
//
// The loops' order is fixed, so the bits are the same on every processor. For least squares that
// keep their digits under collinearity, see qr.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <thetahat/linear_algebra.hpp>
#include <utility>
#include <vector>

namespace thetahat::sdk {

/// Stored row after row, as the host's Hessians and Jacobians are. A vector is one column.
class Matrix {
 public:
  /// Zeros, unless it is given values to copy.
  Matrix(std::size_t rows, std::size_t columns, const double* values = nullptr)
      : rows_(rows), columns_(columns), values_(rows * columns) {
    if (values != nullptr) std::copy_n(values, values_.size(), values_.begin());
  }
  static Matrix identity(std::size_t size) {
    Matrix one(size, size);
    for (std::size_t i = 0; i < size; ++i) one(i, i) = 1;
    return one;
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  double& operator()(std::size_t i, std::size_t j = 0) { return values_[i * columns_ + j]; }
  double operator()(std::size_t i, std::size_t j = 0) const { return values_[i * columns_ + j]; }
  double* data() { return values_.data(); }
  const double* data() const { return values_.data(); }

  Matrix transposed() const {
    Matrix turned(columns_, rows_);
    for (std::size_t k = 0; k < values_.size(); ++k)
      turned(k % columns_, k / columns_) = values_[k];
    return turned;
  }

  // Sizes that do not fit throw std::invalid_argument.
  friend Matrix operator*(double factor, Matrix a) {
    for (double& value : a.values_) value *= factor;
    return a;
  }
  friend Matrix operator+(Matrix a, const Matrix& b) {
    require(a.rows_ == b.rows_ && a.columns_ == b.columns_);
    for (std::size_t k = 0; k < a.values_.size(); ++k) a.values_[k] += b.values_[k];
    return a;
  }
  friend Matrix operator-(Matrix a, Matrix b) { return std::move(a) + -1 * std::move(b); }
  friend Matrix operator*(const Matrix& a, const Matrix& b) {
    require(a.columns_ == b.rows_);
    const Matrix turned = b.transposed();
    Matrix product(a.rows_, b.columns_);
    for (std::size_t i = 0; i < a.rows_; ++i) {
      for (std::size_t j = 0; j < b.columns_; ++j)
        product(i, j) = dot(a.data() + i * a.columns_, turned.data() + j * b.rows_, b.rows_);
    }
    return product;
  }

 private:
  friend class Cholesky;
  static void require(bool do_sizes_fit) {
    if (!do_sizes_fit) throw std::invalid_argument("the sizes of the matrices do not fit");
  }

  std::size_t rows_, columns_;
  std::vector<double> values_;
};

/// The factors of a symmetric matrix A, of which only the lower triangle is read. It is false
/// unless A is positive definite beyond rounding error, and then its other members throw.
class Cholesky {
 public:
  explicit Cholesky(const Matrix& a) : factors_(a.rows(), a.rows()) {
    Matrix::require(a.rows() == a.columns());
    exists_ = factor_ldl(
        a.rows(), [&](std::size_t i, std::size_t j) { return a(i, j); }, factors_.data(),
        [](double pivot, double diagonal) {
          return reciprocal_if_positive(pivot > negligible_pivot * diagonal ? pivot : 0, diagonal);
        });
  }

  explicit operator bool() const { return exists_; }

  /// A^-1 b.
  Matrix solve(const Matrix& b) const {
    const std::size_t n = size();
    Matrix::require(b.rows() == n);
    Matrix turned = b.transposed();
    for (std::size_t j = 0; j < b.columns(); ++j)
      solve_ldl(n, factors_.data(), turned.data() + j * n);
    return turned.transposed();
  }
  Matrix inverse() const { return solve(Matrix::identity(size())); }

  double log_determinant() const {
    double sum = 0;
    for (std::size_t i = 0; i < size(); ++i) sum -= std::log(factors_(i, i));
    return sum;
  }

  /// The lower triangular L for which A = L L'. Times standard normals, it gives their covariance
  /// A.
  Matrix root() const {
    Matrix lower(size(), size());
    for (std::size_t i = 0; i < size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        lower(i, j) = (j < i ? factors_(i, j) : 1) / std::sqrt(factors_(j, j));
    }
    return lower;
  }

 private:
  std::size_t size() const {
    if (!exists_) throw std::domain_error("a matrix is not positive definite");
    return factors_.rows();
  }

  Matrix factors_;
  bool exists_ = false;
};

}  // namespace thetahat::sdk
