// Counter-based random numbers, from the generator in ars.hpp.
//
// A number is a function of its address (key, replication, site, row, attempt) and of nothing that
// was drawn before, so any replication can be made on any worker in any order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace thetahat::numerics {

struct RandomStream {
  std::uint64_t key = 0;
  std::uint32_t replication = 0;
};

/// Draws for the rows from `first_row`, a multiple of 16, into a Buffer. A `site` is one place in
/// a simulator that draws.
using DrawKernel = void (*)(RandomStream stream, std::uint32_t site, std::size_t first_row,
                            double* out, std::size_t count);

/// Uniforms are odd multiples of 2^-53, so never 0 or 1.
struct RandomKernels {
  DrawKernel fill_uniform, fill_normal;
  /// For rejection samplers. It shares no address with the other two.
  double (*uniform_at)(RandomStream stream, std::uint32_t site, std::uint32_t row,
                       std::uint32_t attempt);
};

/// They give the same bits whether or not they use AES on whole vectors.
RandomKernels random_kernels(bool may_use_wide_aes = true);

inline double uniform_at(RandomStream stream, std::uint32_t site, std::uint32_t row,
                         std::uint32_t attempt) {
  return random_kernels().uniform_at(stream, site, row, attempt);
}

}  // namespace thetahat::numerics
