// A round of AES is as FIPS 197 defines it. Bytes are elements of GF(2^8).
#include "base/numerics/ars.hpp"

#include <bit>

namespace thetahat::numerics {
namespace {

using Bytes = std::array<std::uint8_t, 16>;

constexpr std::uint8_t doubled(std::uint8_t x) { return x << 1 ^ (x >> 7) * 0x1B; }

/// An affine map of the reciprocal, which for 3^i is 3^(255 - i).
constexpr auto substitutes = [] {
  std::array<std::uint8_t, 256> powers{1}, table{0x63};
  for (std::size_t i = 1; i < 256; ++i) powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
  for (std::size_t i = 0; i < 255; ++i) {
    table[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) table[powers[i]] ^= std::rotl(powers[255 - i], turn);
  }
  return table;
}();

Bytes substitute_and_shift_rows(const Bytes& state) {
  Bytes next;
  for (std::size_t i = 0; i < next.size(); ++i) next[i] = substitutes[state[5 * i % 16]];
  return next;
}

Bytes mix_columns(const Bytes& state) {
  Bytes next;
  for (std::size_t i = 0; i < next.size(); ++i) {
    const auto below = [&](std::size_t rows) { return state[i / 4 * 4 + (i + rows) % 4]; };
    next[i] = doubled(state[i] ^ below(1)) ^ below(1) ^ below(2) ^ below(3);
  }
  return next;
}

}  // namespace

ArsBlock portable_ars(ArsBlock counter, ArsBlock key) {
  ArsBlock block{counter[0] ^ key[0], counter[1] ^ key[1]};
  for (int round = 1; round <= ars_rounds; ++round) {
    const Bytes shifted = substitute_and_shift_rows(std::bit_cast<Bytes>(block));
    block = std::bit_cast<ArsBlock>(round < ars_rounds ? mix_columns(shifted) : shifted);
    for (const std::size_t half : {0, 1}) block[half] ^= key[half] += ars_key_step[half];
  }
  return block;
}

}  // namespace thetahat::numerics
