#include "base/numerics/dense.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/avx2_clones.hpp"
#include "base/numerics/special.hpp"

namespace thetahat::numerics {
namespace {

/// Wide blocks save passes over a matrix that is larger than the cache, and narrow ones save work.
constexpr std::size_t narrow_block = 8, wide_block = 32, least_wide_size = 256;

/// Turns a whole small matrix into minus its inverse, and gives the log of its determinant.
ALSO_FOR_AVX2 double sweep_block(double* block, std::size_t size) {
  double log_determinant = 0;
  for (std::size_t k = 0; k < size; ++k) {
    double* const pivot_row = block + k * size;
    if (!(pivot_row[k] > 0)) return not_a_number;
    log_determinant += std::log(pivot_row[k]);
    const double reciprocal = 1 / pivot_row[k];
    for (std::size_t i = 0; i < size; ++i) {
      if (i == k) continue;
      double* const row = block + i * size;
      const double factor = row[k] * reciprocal;
      for (std::size_t j = 0; j < size; ++j) row[j] -= factor * pivot_row[j];
      row[k] = factor;
    }
    for (std::size_t j = 0; j < size; ++j) pivot_row[j] *= reciprocal;
    pivot_row[k] = -reciprocal;
  }
  return log_determinant;
}

}  // namespace

void multiply(const double* a, std::size_t a_row, std::size_t a_depth, std::span<const double> b,
              std::size_t size, bool is_symmetric, double* product) {
  const std::size_t stride = dense_stride(size), depth = b.size() / size;
  Buffer padded(depth * stride), negated(size * stride);
  for (std::size_t k = 0; k < depth; ++k) std::copy_n(&b[k * size], size, &padded[k * stride]);
  subtract_product(
      {a, a_row, a_depth, padded.data(), negated.data(), stride, size, size, depth, is_symmetric});
  for (std::size_t i = 0; i < size; ++i) {
    // Negating would turn 0 into -0.
    for (std::size_t j = 0; j < size; ++j)
      product[i * size + j] = 0 - negated[is_symmetric && j > i ? j * stride + i : i * stride + j];
  }
}

double sweep(double* matrix, std::size_t size, std::size_t swept, Buffer& scratch) {
  const std::size_t stride = dense_stride(size);
  const std::size_t most = std::min(size < least_wide_size ? narrow_block : wide_block, swept);
  scratch.resize(std::max(scratch.size(), most * (2 * stride + most)));
  double* const panel = scratch.data();
  double* const solved = panel + most * stride;
  double* const block = solved + most * stride;
  double log_determinant = 0;
  for (std::size_t first = 0; first < swept && !std::isnan(log_determinant); first += most) {
    const std::size_t count = std::min(most, swept - first);
    std::fill_n(panel, 2 * most * stride, 0.0);
    for (std::size_t a = 0; a < count; ++a)
      std::copy_n(matrix + (first + a) * stride, first + a + 1, panel + a * stride);
    for (std::size_t j = first + 1; j < size; ++j) {
      for (std::size_t a = 0; a < std::min(count, j - first); ++a)
        panel[a * stride + j] = matrix[j * stride + first + a];
    }
    for (std::size_t a = 0; a < count; ++a)
      std::copy_n(panel + a * stride + first, count, block + a * count);
    log_determinant += sweep_block(block, count);

    subtract_product({block, count, 1, panel, solved, stride, count, size, count});
    subtract_product({panel, 1, stride, solved, matrix, stride, size, size, count, true});
    for (std::size_t a = 0; a < count; ++a) {
      std::copy_n(solved + a * stride, first, matrix + (first + a) * stride);
      std::copy_n(block + a * count, a + 1, matrix + (first + a) * stride + first);
    }
    for (std::size_t j = first + count; j < size; ++j) {
      for (std::size_t a = 0; a < count; ++a)
        matrix[j * stride + first + a] = solved[a * stride + j];
    }
  }
  return log_determinant;
}

}  // namespace thetahat::numerics
