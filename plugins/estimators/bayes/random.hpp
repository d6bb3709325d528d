#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <utility>

namespace thetahat::bayes {

/// One of many streams from the host's seed. The standard fixes this engine's bits, but not those
/// of its distributions, so they are written out.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : engine_(seed + 0x9E3779B97F4A7C15 * stream) {}

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

  /// The polar method of Marsaglia and Bray (1964), which makes two draws at a time.
  double normal() {
    if (std::exchange(has_spare_, false)) return spare_;
    for (;;) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double squares = x * x + y * y;
      if (squares >= 1) continue;
      const double factor = std::sqrt(-2 * std::log(squares) / squares);
      spare_ = y * factor;
      has_spare_ = true;
      return x * factor;
    }
  }

 private:
  std::mt19937_64 engine_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace thetahat::bayes
