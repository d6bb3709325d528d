#include "base/numerics/ranking.hpp"

#include <algorithm>

#include "base/numerics/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/numerics/ranking.cpp"
#include <hwy/foreach_target.h>

#include "base/numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

std::size_t count_below(std::span<const double> values, double pivot) {
  std::size_t count = 0, i = 0;
  for (; i + width <= values.size(); i += width)
    count += hn::CountTrue(doubles, hn::Lt(hn::LoadU(doubles, &values[i]), all(pivot)));
  for (; i < values.size(); ++i) count += values[i] < pivot ? 1 : 0;
  return count;
}

/// Moves one side of the pivot to the front, in its order, which is thus the same at any width.
std::span<double> keep_side(std::span<double> values, double pivot, bool below) {
  std::size_t kept = 0, i = 0;
#if HWY_TARGET == HWY_AVX3  // Highway 1.0's Compress is slower than the plain loop.
  for (; i + width <= values.size(); i += width) {
    const Vector some = hn::LoadU(doubles, &values[i]);
    const auto stays = below ? hn::Lt(some, all(pivot)) : hn::Ge(some, all(pivot));
    _mm512_storeu_pd(&values[kept], _mm512_mask_compress_pd(some.raw, stays.raw, some.raw));
    kept += hn::CountTrue(doubles, stays);
  }
#endif
  for (; i < values.size(); ++i) {
    values[kept] = values[i];
    kept += (values[i] < pivot) == below ? 1 : 0;
  }
  return values.first(kept);
}

// Half of std::nth_element's branches go the unexpected way. So the range is first narrowed by
// passes that have none, for as long as they make headway.
double ranked_loop(std::span<double> values, std::size_t place) {
  for (int poor_pivots = 0; values.size() > 8 && poor_pivots < 4;) {
    const double a = values.front(), b = values[values.size() / 2], c = values.back();
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    const std::size_t below = count_below(values, pivot);
    const std::span<double> kept = keep_side(values, pivot, place < below);
    if (place >= below) place -= below;
    if (kept.size() > values.size() / 8 * 7) ++poor_pivots;
    values = kept;
  }
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(place));
  return values[place];
}

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thetahat::numerics {

HWY_EXPORT(ranked_loop);

double ranked_value(std::span<double> values, std::size_t place) {
  return HWY_DYNAMIC_DISPATCH(ranked_loop)(values, place);
}

}  // namespace thetahat::numerics
#endif
