// Dense linear algebra. Matrices are stored row after row, and nothing here allocates.
//
// The loops are plain and their order is fixed, so the bits are the same on every processor.
#pragma once

#include <cmath>
#include <cstddef>

namespace thetahat::sdk {

/// The sum of a[i] b[i], in four interleaved parts whose additions need not wait for one another.
inline double dot(const double* a, const double* b, std::size_t count) {
  double sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < count; ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/// Turns a positive semidefinite matrix into an upper triangular B of which it is B'B, by
/// Cholesky's method. A variable that the earlier ones explain gets a row of zeros.
inline void take_root(double* matrix, std::size_t size) {
  for (std::size_t k = 0; k < size; ++k) {
    double* const row = matrix + k * size;
    const double variance = row[k];
    for (std::size_t i = 0; i < k; ++i) {
      row[i] = 0;
      for (std::size_t j = k; j < size; ++j) row[j] -= matrix[i * size + k] * matrix[i * size + j];
    }
    const double shrink = row[k] > 1e-14 * variance && variance > 0 ? 1 / std::sqrt(row[k]) : 0;
    for (std::size_t j = k; j < size; ++j) row[j] *= shrink;
  }
}

}  // namespace thetahat::sdk
