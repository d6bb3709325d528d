// exp and log to about one unit in the last place, and right at 0, infinity, NaN and overflow. They
// take half the time of Highway's own. It includes this file once for each target, so the guard
// toggles.
#if defined(THETAHAT_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THETAHAT_VECTOR_MATH_INL
#undef THETAHAT_VECTOR_MATH_INL
#else
#define THETAHAT_VECTOR_MATH_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>
#include <numbers>

#include "base/numerics/special.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Vector = hn::Vec<Doubles>;
inline constexpr Doubles doubles;
inline constexpr std::size_t width = hn::MaxLanes(doubles);

HWY_INLINE Vector all(double value) { return hn::Set(doubles, value); }
HWY_INLINE auto is_zero(Vector x) { return hn::Eq(x, all(0)); }

/// c[0] + c[1] x + c[2] x^2 + ...
template <std::size_t Terms>
HWY_INLINE Vector polynomial(Vector x, const std::array<double, Terms>& c) {
  Vector value = all(c[Terms - 1]);
#pragma GCC unroll 16
  for (std::size_t k = 2; k <= Terms; ++k) value = hn::MulAdd(value, x, all(c[Terms - k]));
  return value;
}

inline constexpr hn::RebindToUnsigned<Doubles> words;
using Words = hn::Vec<decltype(words)>;

/// log(2) in two parts, of which the first times any exponent is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;
/// Adding it rounds a small number to a whole one, which is then in the sum's last bits.
inline constexpr double rounder = 0x1.8p52;

/// y 2^floor(k), rounded once, for a k of up to twice a double's exponent.
HWY_INLINE Vector times_power_of_two(Vector y, Vector k) {
#if HWY_TARGET == HWY_AVX3
  return Vector{_mm512_scalef_pd(y.raw, k.raw)};
#else
  const auto power = [](Vector whole) {
    return hn::BitCast(doubles, hn::ShiftLeft<52>(hn::BitCast(words, whole + all(rounder + 1023))));
  };
  k = hn::Floor(k);
  const Vector half = hn::MulAdd(k, all(0.5), all(rounder)) - all(rounder);
  return y * power(half) * power(k - half);
#endif
}

/// 2^(j/8), for the j in the last three bits.
HWY_INLINE Vector eighth_power_of_two(Words bits) {
  alignas(64) static constexpr std::array table{1.0,
                                                1.0905077326652577,
                                                1.189207115002721,
                                                1.2968395546510096,
                                                1.4142135623730951,
                                                1.5422108254079407,
                                                1.681792830507429,
                                                1.8340080864093424};
#if HWY_TARGET == HWY_AVX3
  return Vector{_mm512_permutexvar_pd(bits.raw, hn::Load(doubles, table.data()).raw)};
#elif HWY_TARGET == HWY_AVX2
  // A register holds eight halves of doubles, so the two halves are looked up apart.
  alignas(64) static constexpr auto halves = [] {
    std::array<std::uint32_t, 2 * table.size()> lows_then_highs{};
    for (std::size_t j = 0; j < lows_then_highs.size(); ++j)
      lows_then_highs[j] = std::bit_cast<std::uint64_t>(table[j % 8]) >> (j / 8 * 32);
    return lows_then_highs;
  }();
  const hn::ScalableTag<std::uint32_t> eight;
  const __m256i places = _mm256_shuffle_epi32(bits.raw, 0xA0);
  const __m256i low = _mm256_permutevar8x32_epi32(hn::Load(eight, &halves[0]).raw, places);
  const __m256i high = _mm256_permutevar8x32_epi32(hn::Load(eight, &halves[8]).raw, places);
  return Vector{_mm256_castsi256_pd(_mm256_blend_epi32(low, high, 0xAA))};
#else
  const hn::RebindToSigned<Doubles> places;
  return hn::GatherIndex(doubles, table.data(),
                         hn::BitCast(places, hn::And(bits, hn::Set(words, 7))));
#endif
}

/// exp(x) = 2^k exp(r), with r = x - k log(2) for a k in eighths. The series is Chebyshev's for
/// (exp(r) - 1 - r)/r^2. A moderate x is one whose exponential is a normal number.
template <bool IsModerate>
HWY_INLINE Vector exp_by_eighths(Vector x) {
  constexpr std::array series{0.5000000000000051,   0.16666666666666724,   0.0416666666175068,
                              0.008333333327871156, 0.0013889587247893672, 0.0001984204579240919};
  const Vector rounded = hn::MulAdd(x, all(std::numbers::log2e), all(rounder / 8));
  const Vector k = rounded - all(rounder / 8);
  const Vector r = hn::NegMulAdd(k, all(ln2_low), hn::NegMulAdd(k, all(ln2_high), x));
  const Vector power = eighth_power_of_two(hn::BitCast(words, rounded));
  const Vector y = hn::MulAdd(power, hn::MulAdd(r * r, polynomial(r, series), r), power);
  if (!IsModerate) return times_power_of_two(y, k);
  const Words exponent = hn::ShiftLeft<52>(hn::ShiftRight<3>(hn::BitCast(words, rounded)));
  return hn::BitCast(doubles, hn::BitCast(words, y) + exponent);
}

HWY_INLINE Vector vector_exp(Vector x) {
  // Only AVX-512 can scale by a power of two in one step.
  if (HWY_TARGET != HWY_AVX3 && HWY_LIKELY(hn::AllTrue(doubles, hn::Abs(x) < all(700))))
    return exp_by_eighths<true>(x);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  x = hn::Min(all(710), hn::Max(all(-746), x));  // On x86 these give a NaN second operand.
#else
  x = hn::IfThenElse(x > all(710), all(710), hn::IfThenElse(x < all(-746), all(-746), x));
#endif
  return exp_by_eighths<false>(x);
}

HWY_INLINE Vector vector_expm1(Vector x) {
  return hn::IfThenElse(hn::Lt(x, all(710)), hn::Expm1(doubles, x), hn::Mul(x, all(infinity)));
}

/// log(x 2^-shift) + tiny, for an x that is positive, finite and not subnormal. With x = 2^k (1 +
/// f) and s = f/(2 + f), log(1 + f) = 2 atanh(s) = f - s (f - s^2 P(s^2)), where P is Chebyshev's.
HWY_INLINE Vector log_of_normal(Vector x, Vector shift = all(0), Vector tiny = all(0)) {
  constexpr std::array series{0.666666666666667,   0.3999999999989945,  0.28571428626001427,
                              0.22222211130560726, 0.18182889433757515, 0.15331711346672997,
                              0.14616576421644387};
  constexpr std::uint64_t root_half = 0x3FE6A09E667F3BCD;
  const Words moved = hn::BitCast(words, x) + hn::Set(words, 0x3FF0000000000000 - root_half);
  const Words exponent = hn::Or(hn::ShiftRight<52>(moved), hn::BitCast(words, all(0x1p52)));
  const Vector k = hn::BitCast(doubles, exponent) - (all(0x1p52 + 1023) + shift);
  const Words fraction =
      hn::And(moved, hn::Set(words, 0x000FFFFFFFFFFFFF)) + hn::Set(words, root_half);
  const Vector f = hn::BitCast(doubles, fraction) - all(1);
  const Vector s = f / (f + all(2));
  const Vector square = s * s;
  const Vector rest = hn::NegMulAdd(square, polynomial(square, series), f);
  return hn::MulAdd(k, all(ln2_high), f - hn::MulSub(s, rest, hn::MulAdd(k, all(ln2_low), tiny)));
}

/// Each lane has the same bits whichever branch its neighbours call for.
HWY_INLINE Vector log_plus(Vector x, Vector tiny) {
  const auto is_large_enough = x >= all(0x1p-1022);
  if (HWY_LIKELY(hn::AllTrue(doubles, hn::And(is_large_enough, x < all(infinity)))))
    return log_of_normal(x, all(0), tiny);
  const Vector value = log_of_normal(hn::IfThenElse(is_large_enough, x, x * all(0x1p54)),
                                     hn::IfThenZeroElse(is_large_enough, all(54)), tiny);
  const Vector low = hn::IfThenElse(is_zero(x), all(-infinity), all(not_a_number));
  return hn::IfThenElse(x > all(0), hn::IfThenElse(x < all(infinity), value, x), low);
}

HWY_INLINE Vector vector_log(Vector x) { return log_plus(x, all(0)); }

/// What the rounding of 1 + x loses is put back, to first order.
HWY_INLINE Vector vector_log1p(Vector x) {
  const Vector sum = x + all(1);
  return log_plus(sum, (x - (sum - all(1))) / sum);
}

/// With t = x/(2 + x), log(1 + x) = 2 atanh(t), so log(1 + x) - x = t (2t^2 (1/3 + t^2/5 + ...) -
/// x).
HWY_INLINE Vector vector_log1pmx(Vector x) {
  constexpr std::array odd{2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                           2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  const Vector t = hn::Div(x, hn::Add(x, all(2)));
  const Vector square = hn::Mul(t, t);
  const Vector series = hn::Mul(t, hn::MulSub(square, polynomial(square, odd), x));
  // Away from 0 the rounding of 1 + x costs a few bits at most.
  const Vector direct = hn::Sub(vector_log(hn::Add(x, all(1))), x);
  const Vector far = hn::IfThenElse(hn::Eq(x, all(infinity)), all(-infinity), direct);
  return hn::IfThenElse(hn::Lt(square, all(1.0 / 36)), series, far);
}

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
