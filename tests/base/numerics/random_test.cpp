// The random numbers against Random123, and against the distributions that they claim.
#include "base/numerics/random.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

#include "base/numerics/ars.hpp"
#include "base/numerics/at_each_width.hpp"

namespace thetahat::testing {

using namespace numerics;

namespace {

constexpr RandomStream stream{0x0123456789ABCDEF, 77};

/// The middle of one of 2^52 equal cells.
double uniform_from(std::uint64_t word) {
  return (static_cast<double>(word >> 12) + 0.5) * 0x1p-52;
}

std::uint64_t word_of(std::uint32_t site, std::uint64_t row) {
  return portable_ars({row / 2, 77ULL << 32 | site}, {stream.key, 0})[row % 2];
}

const DrawKernel fill_uniform = random_kernels().fill_uniform;
const DrawKernel fill_normal = random_kernels().fill_normal;

Buffer drawn(DrawKernel fill, std::size_t count, RandomStream from = stream, std::uint32_t site = 0,
             std::size_t first_row = 0) {
  Buffer values(count);
  fill(from, site, first_row, values.data(), count);
  return values;
}

// From ars4x32_R(7, counter, key) of Random123 1.14.
TEST(Ars, IsRandom123s) {
  EXPECT_EQ(portable_ars({0x0, 0x0}, {0x0, 0x0}),
            (ArsBlock{0xC45798F3DACF61FF, 0x101E27F3113C7EEB}));
  EXPECT_EQ(portable_ars({0xFFFFFFFFFFFFFFFF, 0xFFFFFFFFFFFFFFFF},
                         {0xFFFFFFFFFFFFFFFF, 0xFFFFFFFFFFFFFFFF}),
            (ArsBlock{0xBB547EF9FBAAFF1F, 0x7AAA969B13D8CD78}));
  EXPECT_EQ(portable_ars({0x85A308D3243F6A88, 0x370734413198A2E},
                         {0x299F31D0A4093822, 0xEC4E6C89082EFA98}),
            (ArsBlock{0xF67D43BAD1DF87AF, 0x393DCB2D4F66AFDB}));
}

TEST(Uniforms, ComeFromTheBlockAtTheirAddress) {
  for (const bool may_use_wide_aes : {false, true}) {
    at_each_width([&] {
      const RandomKernels kernels = random_kernels(may_use_wide_aes);
      Buffer values = drawn(kernels.fill_uniform, 100, stream, 5, 512);
      for (std::size_t i = 0; i < values.size(); ++i)
        EXPECT_EQ(values[i], uniform_from(word_of(5, 512 + i))) << i;
      EXPECT_EQ(kernels.uniform_at(stream, 5, 9, 0),
                uniform_from(word_of(5, 2 * (1ULL << 32 | 9))));
      return values;
    });
  }
}

TEST(Normals, AreBoxAndMullersTransformOfThoseBlocks) {
  for (const bool may_use_wide_aes : {false, true}) {
    at_each_width([&] {
      Buffer normals = drawn(random_kernels(may_use_wide_aes).fill_normal, 4096);
      for (std::size_t i = 0; i < normals.size(); ++i) {
        if (i % 16 >= 8) continue;
        const std::uint64_t word = word_of(0, i + 8);
        const double radius = std::sqrt(-2 * std::log(uniform_from(word_of(0, i))));
        const double angle = std::numbers::pi / 2 * uniform_from(word);
        EXPECT_NEAR(normals[i], ((word & 1) != 0 ? -radius : radius) * std::sin(angle), 1e-14);
        EXPECT_NEAR(normals[i + 8], ((word & 2) != 0 ? -radius : radius) * std::cos(angle), 1e-14);
      }
      return normals;
    });
  }
}

/// Kolmogorov's statistic times the root of the count. Chance takes it over 1.95 once in 1,000.
double distance_from_uniform(Buffer shares) {
  std::ranges::sort(shares);
  const auto n = static_cast<double>(shares.size());
  double distance = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    distance = std::max(distance, std::abs(shares[i] - (i + 0.5) / n) + 0.5 / n);
  }
  return distance * std::sqrt(n);
}

TEST(Draws, FollowTheirDistributions) {
  constexpr std::size_t n = 100'000;
  EXPECT_LT(distance_from_uniform(drawn(fill_uniform, n)), 1.95);
  Buffer shares = drawn(fill_normal, n);
  for (double& x : shares) x = std::erfc(-x / std::numbers::sqrt2) / 2;
  EXPECT_LT(distance_from_uniform(shares), 1.95);
  for (std::uint32_t i = 0; i < n; ++i) shares[i] = uniform_at(stream, 0, i / 4, i % 4);
  EXPECT_LT(distance_from_uniform(shares), 1.95);
}

TEST(Draws, AtNeighbouringAddressesAreUncorrelated) {
  constexpr std::size_t n = 100'000;
  const Buffer base = drawn(fill_normal, n);
  for (const Buffer& other :
       {drawn(fill_normal, n, {stream.key + 1, 77}), drawn(fill_normal, n, {stream.key, 78}),
        drawn(fill_normal, n, stream, 1), drawn(fill_normal, n, stream, 0, 16)}) {
    const double products = std::inner_product(base.begin(), base.end(), other.begin(), 0.0);
    EXPECT_LT(std::abs(products), 4 * std::sqrt(n));
  }
}

}  // namespace
}  // namespace thetahat::testing
