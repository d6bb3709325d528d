// The product of two matrices, in tiles that stay in the registers (Goto and van de Geijn 2008).
#include <algorithm>
#include <array>

#include "base/numerics/dense.hpp"
#include "base/numerics/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/numerics/dense_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/numerics/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

#define EACH_ROW(r) _Pragma("GCC unroll 8") for (std::size_t r = 0; (r) < Rows; ++(r))

/// A tile has this many rows, and two vectors of columns. A band's rows of A stay in the cache.
constexpr std::size_t tile_height = 6, band_height = 16 * tile_height, band_depth = 128;

template <std::size_t Rows>
HWY_INLINE void subtract_tile(const MatrixProduct& product, std::size_t i, std::size_t j,
                              std::size_t first_k, std::size_t end_k) {
  const std::size_t stride = product.stride, a_row = product.a_row, a_depth = product.a_depth;
  double* const c = product.c + i * stride + j;
  std::array<Vector, Rows> left, right;
  EACH_ROW(r) {
    left[r] = hn::Load(doubles, c + r * stride);
    right[r] = hn::Load(doubles, c + r * stride + width);
  }
  const double* a = product.a + i * a_row + first_k * a_depth;
  const double* b = product.b + first_k * stride + j;
  for (std::size_t k = first_k; k < end_k; ++k, a += a_depth, b += stride) {
    const Vector b_left = hn::Load(doubles, b);
    const Vector b_right = hn::Load(doubles, b + width);
    EACH_ROW(r) {
      const Vector factor = all(a[r * a_row]);
      left[r] = hn::NegMulAdd(factor, b_left, left[r]);
      right[r] = hn::NegMulAdd(factor, b_right, right[r]);
    }
  }
  EACH_ROW(r) {
    hn::Store(left[r], doubles, c + r * stride);
    hn::Store(right[r], doubles, c + r * stride + width);
  }
}

void product_loop(const MatrixProduct& product) {
  for (std::size_t k = 0; k < product.depth; k += band_depth) {
    const std::size_t end_k = std::min(k + band_depth, product.depth);
    for (std::size_t top = 0; top < product.rows; top += band_height) {
      const std::size_t end = std::min(top + band_height, product.rows);
      for (std::size_t j = 0; j < (product.is_lower ? end : product.columns); j += 2 * width) {
        std::size_t i = product.is_lower ? std::max(top, j) : top;
        for (; i + tile_height <= end; i += tile_height)
          subtract_tile<tile_height>(product, i, j, k, end_k);
        for (; i + 2 <= end; i += 2) subtract_tile<2>(product, i, j, k, end_k);
        if (i < end) subtract_tile<1>(product, i, j, k, end_k);
      }
    }
  }
}

#undef EACH_ROW

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thetahat::numerics {

HWY_EXPORT(product_loop);

void subtract_product(const MatrixProduct& product) { HWY_DYNAMIC_DISPATCH(product_loop)(product); }

}  // namespace thetahat::numerics
#endif
