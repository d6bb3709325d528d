// Sums in a fixed order: row i goes to lane i mod 16, and the lanes are then folded in halves.
// Highway includes this file once for each target, so the guard toggles.
#if defined(THETAHAT_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THETAHAT_LANES_INL
#undef THETAHAT_LANES_INL
#else
#define THETAHAT_LANES_INL
#endif

#include <algorithm>

#include "base/numerics/buffer.hpp"
#include "base/numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

inline constexpr std::size_t vectors_per_group = lane_count / width;
using Lanes = std::array<Vector, vectors_per_group>;

#define EACH_VECTOR(v) \
  _Pragma("GCC unroll 16") for (std::size_t v = 0; (v) < vectors_per_group; ++(v))

HWY_INLINE Lanes lanes_of(double value) {
  Lanes lanes;
  EACH_VECTOR(v) lanes[v] = all(value);
  return lanes;
}

/// Which lanes of the vector that starts at `row` hold rows.
HWY_INLINE auto rows_at(std::size_t row, std::size_t count) {
  return hn::FirstN(doubles, std::min(count - std::min(row, count), width));
}

template <class Tag, class Part>
HWY_INLINE double fold_vector(Tag tag, Part part) {
  if constexpr (hn::MaxLanes(tag) == 1) {
    return hn::GetLane(part);
  } else {
    const hn::Half<Tag> half;
    return fold_vector(half, Add(LowerHalf(half, part), UpperHalf(half, part)));
  }
}

template <std::size_t Count>
HWY_INLINE double fold(std::array<Vector, Count> lanes) {
#pragma GCC unroll 4
  for (std::size_t half = Count / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < half; ++v) lanes[v] = hn::Add(lanes[v], lanes[v + half]);
  }
  return fold_vector(doubles, lanes[0]);
}

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
