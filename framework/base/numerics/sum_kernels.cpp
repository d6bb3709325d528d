// Sums and extremes over rows.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/numerics/buffer.hpp"
#include "base/numerics/highway_targets.hpp"
#include "base/numerics/vector_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/numerics/sum_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/numerics/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

template <bool TwoFactors, bool Weighted>
HWY_INLINE Vector summand(const double* a, const double* b, const double* w, std::size_t row) {
  Vector term = hn::Load(doubles, a + row);
  if constexpr (TwoFactors) term = hn::Mul(term, hn::Load(doubles, b + row));
  if constexpr (Weighted) {
    const Vector weight = hn::Load(doubles, w + row);
    term = hn::IfThenZeroElse(is_zero(weight), hn::Mul(weight, term));
  }
  return term;
}

template <bool TwoFactors, bool Weighted>
double sum_loop(const double* a, const double* b, const double* w, std::size_t count) {
  Lanes lanes = lanes_of(0);
  std::size_t i = 0;
  for (; i + lane_count <= count; i += lane_count) {
    EACH_VECTOR(v) lanes[v] += summand<TwoFactors, Weighted>(a, b, w, i + v * width);
  }
  if (i < count) {
    EACH_VECTOR(v) {
      const std::size_t row = i + v * width;
      lanes[v] +=
          hn::IfThenElseZero(rows_at(row, count), summand<TwoFactors, Weighted>(a, b, w, row));
    }
  }
  return fold(lanes);
}

SumKernel find_sum(bool two_factors, bool weighted) {
  if (two_factors) return weighted ? &sum_loop<true, true> : &sum_loop<true, false>;
  return weighted ? &sum_loop<false, true> : &sum_loop<false, false>;
}

/// Knuth's two-sum: adds `term` to `high`, and what rounding lost to `low`.
template <class Number>
HWY_INLINE void two_sum(Number& high, Number& low, Number term) {
  const Number sum = high + term;
  const Number moved = sum - high;
  low = low + ((high - (sum - moved)) + (term - moved));
  high = sum;
}

void exact_loop(ExactSum& total, const double* values, std::size_t count) {
  Lanes high = lanes_of(0);
  Lanes low = lanes_of(0);
  for (std::size_t i = 0; i < count; i += lane_count) {
    EACH_VECTOR(v) {
      const std::size_t row = i + v * width;
      const Vector term = hn::Load(doubles, values + row);
      two_sum(high[v], low[v],
              i + lane_count <= count ? term : hn::IfThenElseZero(rows_at(row, count), term));
    }
  }
  // Two halvings in vectors, where every width can do them alike; then the last four lanes.
  alignas(64) std::array<double, lane_count> highs;
  EACH_VECTOR(v) hn::Store(high[v], doubles, &highs[v * width]);
  const hn::CappedTag<double, 4> quarter;
  alignas(32) std::array<double, 4> lost;
  for (std::size_t i = 0; i < 4; i += hn::MaxLanes(quarter)) {
    auto sum = hn::Load(quarter, &highs[i]);
    auto error = hn::Zero(quarter);
#pragma GCC unroll 3
    for (std::size_t k = 4; k < lane_count; k += 4)
      two_sum(sum, error, hn::Load(quarter, &highs[k + i]));
    hn::Store(sum, quarter, &highs[i]);
    hn::Store(error, quarter, &lost[i]);
  }
  total.low += fold(low) + ((lost[0] + lost[1]) + (lost[2] + lost[3]));
  for (std::size_t i = 0; i < 4; ++i) two_sum(total.high, total.low, highs[i]);
}

double extreme_loop(const double* values, std::size_t count, bool greatest) {
  const Vector sign = all(greatest ? -1 : 1);
  Vector least = all(infinity);
  auto any_nan = hn::FirstN(doubles, 0);
  const auto take = [&](Vector x) {
    any_nan = hn::Or(any_nan, hn::IsNaN(x));
    least = hn::Min(least, x);
  };
  std::size_t i = 0;
  for (; i + width <= count; i += width) take(sign * hn::Load(doubles, values + i));
  if (i < count)
    take(hn::IfThenElse(rows_at(i, count), sign * hn::Load(doubles, values + i), all(infinity)));
  if (!hn::AllFalse(doubles, any_nan)) return not_a_number;
  // Adding 0 gives a zero one sign, whichever lane it came from.
  return hn::GetLane(sign * hn::MinOfLanes(doubles, least)) + 0.0;
}

/// The product of (1 + x), less 1, keeps its digits if no x is negative. That takes one logarithm
/// for each lane in place of one for each row.
double log1p_loop(const double* values, const double* /*b*/, const double* /*w*/,
                  std::size_t count) {
  const auto load = [&](std::size_t row) {
    const Vector x = hn::Load(doubles, values + row);
    return HWY_LIKELY(row + width <= count) ? x : hn::IfThenElseZero(rows_at(row, count), x);
  };
  Lanes lanes = lanes_of(0);
  Vector signs = all(0);
  for (std::size_t i = 0; i < count; i += lane_count) {
    EACH_VECTOR(v) {
      const Vector x = load(i + v * width);
      lanes[v] = hn::MulAdd(lanes[v], x + all(1), x);
      signs = hn::Min(signs, x);
    }
  }
  EACH_VECTOR(v) lanes[v] = vector_log1p(lanes[v]);
  const double total = fold(lanes);
  if (std::isfinite(total) && hn::AllTrue(doubles, is_zero(signs))) return total;
  lanes = lanes_of(0);
  for (std::size_t i = 0; i < count; i += lane_count) {
    EACH_VECTOR(v) lanes[v] += vector_log1p(load(i + v * width));
  }
  return fold(lanes);
}

SumKernel find_log1p_sum() { return &log1p_loop; }

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thetahat::numerics {

HWY_EXPORT(find_sum);
HWY_EXPORT(exact_loop);
HWY_EXPORT(extreme_loop);
HWY_EXPORT(find_log1p_sum);

SumKernel sum_kernel(bool two_factors, bool weighted) {
  return HWY_DYNAMIC_DISPATCH(find_sum)(two_factors, weighted);
}

void add_exactly(ExactSum& total, const double* values, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(exact_loop)(total, values, count);
}

double extreme(const double* values, std::size_t count, bool greatest) {
  return HWY_DYNAMIC_DISPATCH(extreme_loop)(values, count, greatest);
}

SumKernel log1p_sum_kernel() { return HWY_DYNAMIC_DISPATCH(find_log1p_sum)(); }

}  // namespace thetahat::numerics
#endif
