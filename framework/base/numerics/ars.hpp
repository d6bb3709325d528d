// ARS-7, of Salmon, Moraes, Dror and Shaw (2011), "Parallel random numbers: as easy as 1, 2, 3":
// seven rounds of AES on a counter, with round keys in equal steps. Five pass TestU01's BigCrush.
#pragma once

#include <array>
#include <cstdint>

namespace thetahat::numerics {

using ArsBlock = std::array<std::uint64_t, 2>;

inline constexpr int ars_rounds = 7;
inline constexpr ArsBlock ars_key_step{0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B};

/// For processors without instructions for AES.
ArsBlock portable_ars(ArsBlock counter, ArsBlock key);

}  // namespace thetahat::numerics
