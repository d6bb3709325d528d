// Large dense symmetric matrices. Each entry's sum is taken in one order, so the bits depend
// neither on the vector width nor on the caches.
#pragma once
#include <cstddef>

#include "base/numerics/buffer.hpp"

namespace thetahat::numerics {

/// The distance between the rows of a matrix of so many columns, for the functions below. It leaves
/// room for whole vectors, and keeps a column's entries in different sets of the cache.
constexpr std::size_t dense_stride(std::size_t columns) {
  return (columns + lane_count - 1) / lane_count * lane_count + lane_count / 2;
}

/// C[i, j] -= the sum over k of A[i, k] B[k, j]. B and C are parts of Buffers that start on a row.
struct MatrixProduct {
  const double* a;
  std::size_t a_row, a_depth;  ///< the steps in `a` for i and for k
  const double* b;
  double* c;
  std::size_t stride;  ///< of B and C
  std::size_t rows, columns, depth;
  bool is_lower = false;  ///< whether only j <= i is wanted. Other entries of C are then spoilt
};
void subtract_product(const MatrixProduct& product);

/// The sweep operator (Goodnight 1979), by blocks, on the lower triangle of [M, E; E', B], where M
/// has `swept` rows. It leaves [-M^-1, F; F', B - E'F], with F = M^-1 E, and gives log det M. That
/// is NaN unless M is positive definite.
double sweep(double* matrix, std::size_t size, std::size_t swept, Buffer& scratch);

}  // namespace thetahat::numerics
