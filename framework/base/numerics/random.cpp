// A counter's first word is a row's number and the attempt, and its second the site and the
// replication. In attempt 0, rows 2i and 2i + 1 are the two words of block i.
#include "base/numerics/random.hpp"

#include <bit>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/numerics/ars.hpp"
#include "base/numerics/buffer.hpp"
#include "base/numerics/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/numerics/random.cpp"
#include <hwy/foreach_target.h>

#include "base/numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

constexpr std::uint64_t bits_of_one = 0x3FF0000000000000;

/// The top 52 bits, as the fraction of a number between 1 and 2.
HWY_INLINE Vector from_one_to_two(Words bits) {
  return hn::BitCast(doubles, hn::Or(hn::ShiftRight<12>(bits), hn::Set(words, bits_of_one)));
}

HWY_INLINE Vector to_uniform(Words bits) { return from_one_to_two(bits) - all(1 - 0x1p-53); }

HWY_INLINE std::uint64_t second_word(RandomStream stream, std::uint32_t site) {
  return std::uint64_t{stream.replication} << 32 | site;
}

#if HWY_TARGET == HWY_SCALAR

/// The words of the blocks from `first_word` on.
template <bool HasWideAes>
struct Generator {
  Generator(RandomStream stream, std::uint32_t site, std::uint64_t first_word)
      : counter{first_word, second_word(stream, site)}, key{stream.key, 0} {}

  Words at(std::size_t i) const {
    return hn::Set(words, portable_ars({counter[0] + i / 2, counter[1]}, key)[i % 2]);
  }

  ArsBlock counter, key;
};

#else

/// Highway has AES on whole vectors only in a target for which it would build every kernel again.
template <bool HasWideAes, bool IsLast>
HWY_INLINE Words aes_round(Words state, Words key) {
#if HWY_ARCH_X86
  if constexpr (HasWideAes) {
    Words next;
    if (IsLast) asm("vaesenclast %2, %1, %0" : "=v"(next.raw) : "v"(state.raw), "v"(key.raw));
    if (!IsLast) asm("vaesenc %2, %1, %0" : "=v"(next.raw) : "v"(state.raw), "v"(key.raw));
    return next;
  }
#endif
  const hn::Repartition<std::uint8_t, Doubles> bytes;
  const auto own = hn::BitCast(bytes, state), other = hn::BitCast(bytes, key);
  return hn::BitCast(words, IsLast ? hn::AESLastRound(own, other) : hn::AESRound(own, other));
}

HWY_INLINE Words alternating(Words even, std::uint64_t odd) {
  return hn::OddEven(hn::Set(words, odd), even);
}

/// The words of the blocks from `first_word` on.
template <bool HasWideAes>
struct Generator {
  HWY_INLINE Generator(RandomStream stream, std::uint32_t site, std::uint64_t first_word)
      : counters(alternating(hn::ShiftRight<1>(hn::Iota(words, 0)) + hn::Set(words, first_word),
                             second_word(stream, site))) {
    keys[0] = alternating(hn::Set(words, stream.key), 0);
#pragma GCC unroll 8
    for (int round = 1; round <= ars_rounds; ++round)
      keys[round] = keys[round - 1] + alternating(hn::Set(words, ars_key_step[0]), ars_key_step[1]);
  }

  HWY_INLINE Words at(std::size_t i) const {
    Words state = hn::Xor(counters + alternating(hn::Set(words, i / 2), 0), keys[0]);
#pragma GCC unroll 8
    for (int round = 1; round < ars_rounds; ++round)
      state = aes_round<HasWideAes, false>(state, keys[round]);
    return aes_round<HasWideAes, true>(state, keys[ars_rounds]);
  }

  Words counters;
  std::array<Words, ars_rounds + 1> keys;
};

#endif

template <bool HasWideAes>
void uniform_loop(RandomStream stream, std::uint32_t site, std::size_t first_row, double* out,
                  std::size_t count) {
  const Generator<HasWideAes> generator(stream, site, first_row / 2);
  for (std::size_t i = 0; i < count; i += width)
    hn::Store(to_uniform(generator.at(i)), doubles, out + i);
}

/// Box and Muller's transform. In each 16 rows, the first 8 words give radii and the rest angles.
/// An angle a lies within pi/4 of 0, where short series will do, and two spare bits give signs to
/// sqrt(-2 log u) cos(a -+ pi/4) = sqrt(-log u) (cos a +- sin a).
template <bool HasWideAes>
void normal_loop(RandomStream stream, std::uint32_t site, std::size_t first_row, double* out,
                 std::size_t count) {
  // Chebyshev's, in t^2, for a = t pi/2: of sin(a)/t and of cos(a).
  constexpr std::array sine{1.5707963267948966,    -0.6459640975062443,   0.07969262624604301,
                            -0.004681754132340976, 0.0001604411507421909, -3.59864335298231e-06,
                            5.633933781537854e-08};
  constexpr std::array cosine{1.0,
                              -1.2337005501361513,
                              0.25366950789986475,
                              -0.02086348073494657,
                              0.000919259950041661,
                              -2.520013526428479e-05,
                              4.6552961874867623e-07};
  constexpr std::size_t half = lane_count / 2;
  const Generator<HasWideAes> generator(stream, site, first_row / 2);
  // In three loops, as a short one lets more of its turns overlap.
  for (std::size_t i = 0; i < (count + lane_count - 1) / lane_count * lane_count; i += width)
    hn::Store(hn::BitCast(doubles, generator.at(i)), doubles, out + i);
  const auto word = [&](std::size_t i) { return hn::BitCast(words, hn::Load(doubles, out + i)); };
  for (std::size_t group = 0; group < count; group += lane_count) {
    for (std::size_t i = group; i < group + half; i += width)
      hn::Store(hn::Neg(log_of_normal(to_uniform(word(i)))), doubles, out + i);
  }
  for (std::size_t group = 0; group < count; group += lane_count) {
    for (std::size_t i = group; i < group + half; i += width) {
      const Words bits = word(i + half);
      const Vector radius = hn::Sqrt(hn::Load(doubles, out + i));
      const Vector t = from_one_to_two(bits) - all(1.5);
      const Vector along = polynomial(t * t, cosine);
      const Vector across = polynomial(t * t, sine);
      const auto store = [&](Vector value, Words sign, double* place) {
        const Vector sign_bit = hn::And(hn::BitCast(doubles, sign), hn::SignBit(doubles));
        hn::Store(hn::Or(radius, sign_bit) * value, doubles, place);
      };
      store(hn::MulAdd(t, across, along), hn::ShiftLeft<63>(bits), out + i);
      store(hn::NegMulAdd(t, across, along), hn::ShiftLeft<62>(bits), out + i + half);
    }
  }
}

template <bool HasWideAes>
double one_uniform(RandomStream stream, std::uint32_t site, std::uint32_t row,
                   std::uint32_t attempt) {
  const Generator<HasWideAes> generator(stream, site, (attempt + 1ULL) << 32 | row);
  return hn::GetLane(to_uniform(generator.at(0)));
}

template <bool HasWideAes>
constexpr RandomKernels kernels{&uniform_loop<HasWideAes>, &normal_loop<HasWideAes>,
                                &one_uniform<HasWideAes>};

RandomKernels find_random_kernels(bool has_wide_aes) {
  return has_wide_aes ? kernels<true> : kernels<false>;
}

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thetahat::numerics {

HWY_EXPORT(find_random_kernels);

RandomKernels random_kernels(bool may_use_wide_aes) {
  static const bool has_wide_aes = [] {
#if defined(__x86_64__)
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (c & bit_VAES) != 0;
#else
    return false;
#endif
  }();
  return HWY_DYNAMIC_DISPATCH(find_random_kernels)(may_use_wide_aes && has_wide_aes);
}

}  // namespace thetahat::numerics
#endif
