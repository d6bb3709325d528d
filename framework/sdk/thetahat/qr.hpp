// Linear least squares by Householder's QR with column pivoting (Businger and Golub 1965).
//
// Columns are scaled to length 1 first, so that neither the pivots nor the rank depend on units.
// Among many columns the sparse ones go first, so that a factor's levels cost only their own rows.
// The loops are plain and their order is fixed, so the bits are the same on every processor.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <thetahat/linear_algebra.hpp>
#include <vector>

namespace thetahat::sdk {

/// A = Q R P' L, where L holds the columns' lengths. Its storage only ever grows.
class Qr {
 public:
  /// A column that the others explain but for this fraction of its length counts as dependent.
  static constexpr double dependent = 1e-12;

  /// Room for A, one column after another, to be filled before `factor`.
  double* matrix(std::size_t rows, std::size_t columns) {
    rows_ = rows;
    columns_ = columns;
    a_.resize(rows * columns);
    for (auto* list : {&lengths_, &diagonal_, &left_, &measured_, &work_}) list->resize(columns);
    order_.resize(columns);
    is_sparse_.assign(columns, false);
    reflected_rows_.resize(columns);
    return a_.data();
  }

  /// False if A has an entry that is not finite.
  bool factor() {
    for (std::size_t j = 0; j < columns_; ++j) {
      lengths_[j] = normalise(&a_[j * rows_]);
      if (!std::isfinite(lengths_[j])) return false;
      left_[j] = measured_[j] = lengths_[j] > 0 ? 1 : 0;
      if (columns_ >= fewest_for_sparsity) is_sparse_[j] = has_few_entries(&a_[j * rows_], rows_);
    }
    std::iota(order_.begin(), order_.end(), 0);
    rank_ = 0;
    while (rank_ < std::min(rows_, columns_) && eliminate(rank_)) ++rank_;
    return true;
  }

  std::size_t rank() const { return rank_; }
  double length(std::size_t column) const { return lengths_[column]; }

  /// The log of sqrt(det(A'A)), for an A of full rank.
  double log_volume() const {
    double sum = 0;
    for (std::size_t k = 0; k < rank_; ++k)
      sum += std::log(std::abs(diagonal_[k]) * lengths_[order_[k]]);
    return sum;
  }

  /// b = Q'b. Its first `rank` numbers are then the part of b that A can explain.
  void rotate(double* b) const {
    for (std::size_t k = 0; k < rank_; ++k) reflect(k, b);
  }

  /// The x that brings A x closest to b, given Q'b. Dependent columns get 0.
  void solve(const double* rotated, double* x) {
    std::copy_n(rotated, rank_, work_.begin());
    back_substitute(rank_);
    for (std::size_t k = 0; k < columns_; ++k) {
      x[order_[k]] = k < rank_ ? work_[k] / lengths_[order_[k]] : 0;
    }
  }

  /// The first `rank` rows of Q'A, in columns that start `stride` apart.
  void copy_rotated(double* out, std::size_t stride) const {
    for (std::size_t k = 0; k < columns_; ++k) {
      for (std::size_t i = 0; i < rank_; ++i) {
        const double entry = i < k ? pivoted(k)[i] : i == k ? diagonal_[k] : 0;
        out[order_[k] * stride + i] = entry * lengths_[order_[k]];
      }
    }
  }

  /// For an A of full rank, the B with B'B = (A'A)^-1. Its rows are the columns of L^-1 P R^-1.
  void inverse_root(double* root) {
    std::fill_n(root, columns_ * columns_, 0.0);
    for (std::size_t k = 0; k < columns_; ++k) {
      std::fill_n(work_.begin(), k, 0.0);
      work_[k] = 1;
      back_substitute(k + 1);
      for (std::size_t i = 0; i <= k; ++i)
        root[k * columns_ + order_[i]] = work_[i] / lengths_[order_[i]];
    }
  }

  /// In order, the columns that take part in a dependence.
  std::vector<std::size_t> entangled() {
    std::vector<std::size_t> found(order_.begin() + static_cast<std::ptrdiff_t>(rank_),
                                   order_.end());
    for (std::size_t k = rank_; k < columns_; ++k) {
      std::copy_n(pivoted(k), rank_, work_.begin());
      back_substitute(rank_);
      for (std::size_t i = 0; i < rank_; ++i) {
        if (std::abs(work_[i]) > 1e-6) found.push_back(order_[i]);
      }
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  static double dot(const double* a, const double* b, std::size_t count) {
    return sdk::dot(a, b, count);
  }

 private:
  static constexpr std::size_t fewest_for_sparsity = 32;
  /// A sparse column is the pivot unless another has this many times its squared length left.
  static constexpr double sparse_preference = 16;

  static bool has_few_entries(const double* column, std::size_t count) {
    return 8 * (count - static_cast<std::size_t>(std::count(column, column + count, 0.0))) <= count;
  }

  double* pivoted(std::size_t k) { return &a_[order_[k] * rows_]; }
  const double* pivoted(std::size_t k) const { return &a_[order_[k] * rows_]; }

  /// Gives the length that the column had, even if its square is beyond the doubles.
  double normalise(double* column) const {
    double unit = 1;
    double square = dot(column, column, rows_);
    if (!(square > 1e-280 && square < 1e280)) {
      unit = 0;
      for (std::size_t i = 0; i < rows_; ++i) unit = std::max(unit, std::abs(column[i]));
      if (unit == 0 || std::isnan(square)) return square;
      for (std::size_t i = 0; i < rows_; ++i) column[i] /= unit;
      square = dot(column, column, rows_);
    }
    const double shrink = 1 / std::sqrt(square);
    for (std::size_t i = 0; i < rows_; ++i) column[i] *= shrink;
    return unit * std::sqrt(square);
  }

  /// Takes as pivot k the column with the most left unexplained. False if that is next to nothing.
  bool eliminate(std::size_t k) {
    const auto merit = [&](std::size_t j) {
      return is_sparse_[j] ? sparse_preference * left_[j] : left_[j];
    };
    for (std::size_t j = k + 1; j < columns_; ++j) {
      if (merit(order_[j]) > merit(order_[k])) std::swap(order_[j], order_[k]);
    }
    double* const v = pivoted(k) + k;
    const double length = std::sqrt(dot(v, v, rows_ - k));
    if (!(length > dependent)) return false;
    diagonal_[k] = -std::copysign(length, v[0]);
    v[0] -= diagonal_[k];
    reflected_rows_[k].clear();
    if (is_sparse_[order_[k]] && has_few_entries(v, rows_ - k)) {
      for (std::size_t i = 0; i < rows_ - k; ++i) {
        if (v[i] != 0) reflected_rows_[k].push_back(i);
      }
    }
    for (std::size_t j = k + 1; j < columns_; ++j) {
      double* const column = pivoted(j);
      reflect(k, column);
      double& left = left_[order_[j]];
      left -= column[k] * column[k];
      if (left > 1e-6 * measured_[order_[j]]) continue;  // Otherwise `left` has lost its digits.
      left = measured_[order_[j]] = dot(column + k + 1, column + k + 1, rows_ - k - 1);
    }
    return true;
  }

  /// b -= 2 v (v'b) / (v'v), where v'v = -2 v[0] R[k,k].
  void reflect(std::size_t k, double* b) const {
    const double* const v = pivoted(k) + k;
    if (!reflected_rows_[k].empty()) {
      double product = 0;
      for (const std::size_t i : reflected_rows_[k]) product += v[i] * b[k + i];
      if (product == 0) return;
      for (const std::size_t i : reflected_rows_[k])
        b[k + i] += product / (v[0] * diagonal_[k]) * v[i];
      return;
    }
    const double multiple = dot(v, b + k, rows_ - k) / (v[0] * diagonal_[k]);
    for (std::size_t i = 0; i < rows_ - k; ++i) b[k + i] += multiple * v[i];
  }

  /// work = R^-1 work, for the leading `size` rows and columns of R.
  void back_substitute(std::size_t size) {
    for (std::size_t k = size; k-- > 0;) {
      work_[k] /= diagonal_[k];
      for (std::size_t i = 0; i < k; ++i) work_[i] -= pivoted(k)[i] * work_[k];
    }
  }

  std::size_t rows_ = 0, columns_ = 0, rank_ = 0;
  std::vector<double> a_;  ///< R above each pivot's diagonal, and its reflection from there down
  std::vector<double> lengths_, diagonal_, work_;
  std::vector<double> left_, measured_;  ///< squared lengths below the pivots: now, and last summed
  std::vector<std::size_t> order_;
  std::vector<bool> is_sparse_;
  std::vector<std::vector<std::size_t>> reflected_rows_;  ///< where a sparse reflection is not 0
};

}  // namespace thetahat::sdk
