#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include "base/numerics/buffer.hpp"
#include "base/numerics/vector_kernels.hpp"

namespace thetahat::testing {

/// Runs `check` under each cap on the vector width, and expects the Buffer that it returns to have
/// the same bits under AVX2 and AVX-512. A processor without AVX-512 compares AVX2 with itself.
template <class Check>
void at_each_width(Check check) {
  const auto under = [&](const char* cap) {
    SCOPED_TRACE(cap);
    numerics::limit_vector_width(cap);
    return check();
  };
  under("none");
  const numerics::Buffer narrow = under("avx2"), wide = under("avx512");
  ASSERT_EQ(narrow.size(), wide.size());
  for (std::size_t i = 0; i < wide.size(); ++i) {
    if (std::isnan(narrow[i]) && std::isnan(wide[i])) continue;
    ASSERT_EQ(std::bit_cast<std::uint64_t>(narrow[i]), std::bit_cast<std::uint64_t>(wide[i])) << i;
  }
}

}  // namespace thetahat::testing
