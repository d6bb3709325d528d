// Dense linear algebra. Matrices are stored row after row, and nothing here allocates.
//
// The loops are plain and their order is fixed, so the bits are the same on every processor.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>

namespace thetahat::sdk {

/// The sum of a[i] b[i], in four interleaved parts whose additions need not wait for one another.
inline double dot(const double* a, const double* b, std::size_t count) {
  if (count < 4) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
    return sum;
  }
  double sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < count; ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/// How many of the first `count` entries are leading zeros, in whole groups of 16. A `dot` that
/// starts after them has the same bits.
inline std::size_t leading_zeros(auto entry, std::size_t count) {
  constexpr std::size_t group = 16;
  if (count < group) return 0;
  std::size_t zeros = 0;
  while (zeros < count && entry(zeros) == 0) ++zeros;
  return zeros / group * group;
}

/// A pivot under this fraction of its diagonal entry is rounding error.
inline constexpr double negligible_pivot = 1e-14;

/// Cholesky's method without square roots: A = L D L', for a unit lower triangular L and a diagonal
/// D (Golub and Van Loan 2013, section 4.1.2). `n` is a number, or a constant of `with_size`.
///
/// `entry(i, j)` gives A[i, j] for j <= i. `factors` gets L below its diagonal, and the reciprocals
/// of D on it; its upper triangle is left alone, and so may hold A. For each pivot D[i],
/// `reciprocal(pivot, A[i, i])` gives 1 / pivot; or 0, to leave that variable out; or none, to
/// stop, and then the result is false.
template <class Entry, class Reciprocal>
[[gnu::always_inline]] inline bool factor_ldl(auto n, Entry entry, double* factors,
                                              Reciprocal reciprocal) {
  for (std::size_t i = 0; i < n; ++i) {
    double* const row = factors + i * n;  // It holds the row of L D at first.

    const std::size_t first =
        n <= 16 ? 0 : leading_zeros([&](std::size_t j) { return entry(i, j); }, i);
    for (std::size_t j = 0; j < first; ++j) row[j] = 0;  // L has the leading zeros of A.
    for (std::size_t j = first; j < i; ++j)
      row[j] = entry(i, j) - dot(row + first, factors + j * n + first, j - first);
    double explained = 0;
    for (std::size_t j = 0; j < i; ++j) {
      const double scaled = row[j];
      row[j] *= factors[j * n + j];
      explained += scaled * row[j];
    }
    const double diagonal = entry(i, i);
    const std::optional<double> inverse = reciprocal(diagonal - explained, diagonal);
    if (!inverse) return false;
    row[i] = *inverse;
  }
  return true;
}

/// For `factor_ldl` of a matrix that must be positive definite.
inline std::optional<double> reciprocal_if_positive(double pivot, double /*diagonal*/) {
  return pivot > 0 && std::isfinite(pivot) ? std::optional(1 / pivot) : std::nullopt;
}

/// Replaces x by A^-1 x, given the factors of A, and gives x'A^-1 x.
inline double solve_ldl(auto n, const double* __restrict factors, double* __restrict x) {
  for (std::size_t i = 1; i < n; ++i) x[i] -= dot(factors + i * n, x, i);
  double size = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const double scaled = x[i] * factors[i * n + i];
    size += x[i] * scaled;
    x[i] = scaled;
  }
  for (std::size_t i = n; i-- > 1;) {
    const double solved = x[i];
    for (std::size_t j = 0; j < i; ++j) x[j] -= factors[i * n + j] * solved;
  }
  return size;
}

/// Turns a positive semidefinite matrix into an upper triangular B of which it is B'B. It reads
/// only the upper triangle. A variable that the earlier ones explain gets a row of zeros.
inline void take_root(double* matrix, std::size_t size) {
  const auto upper = [&](std::size_t i, std::size_t j) { return matrix[j * size + i]; };
  factor_ldl(size, upper, matrix, [](double pivot, double diagonal) -> std::optional<double> {
    if (!std::isfinite(pivot)) return std::numeric_limits<double>::quiet_NaN();
    return pivot > negligible_pivot * diagonal && diagonal > 0 ? 1 / pivot : 0;
  });
  for (std::size_t k = 0; k < size; ++k) {
    double& diagonal = matrix[k * size + k];
    diagonal = diagonal == 0 ? 0 : 1 / std::sqrt(diagonal);
    for (std::size_t j = k + 1; j < size; ++j) {
      matrix[k * size + j] = matrix[j * size + k] * diagonal;
      matrix[j * size + k] = 0;
    }
  }
}

}  // namespace thetahat::sdk
