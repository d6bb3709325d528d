// Large dense symmetric matrices. Each entry's sum is taken in one order, so the bits depend
// neither on the vector width nor on the caches.
#pragma once
#include <cstddef>
#include <span>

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

/// From so many columns, `multiply` repays its copying.
inline constexpr std::size_t fewest_columns_to_multiply = 64;
/// Sets the square `product` to A B by `subtract_product`, for matrices without padding. B has
/// `size` columns, and A has the steps of a MatrixProduct. If `is_symmetric`, only one triangle is
/// computed.
void multiply(const double* a, std::size_t a_row, std::size_t a_depth, std::span<const double> b,
              std::size_t size, bool is_symmetric, double* product);

/// The sweep operator (Goodnight 1979), by blocks, on the lower triangle of [M, E; E', B], where M
/// has `swept` rows. It leaves [-M^-1, F; F', B - E'F], with F = M^-1 E, and gives log det M. That
/// is NaN unless M is positive definite.
double sweep(double* matrix, std::size_t size, std::size_t swept, Buffer& scratch);

}  // namespace thetahat::numerics
