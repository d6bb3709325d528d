// Random numbers for an estimator. In `fit`:
//
//   sdk::RandomStream random(data.seed());
//   const double u = random.uniform();
//
// The seed is the host's, for the current data set. So a fit has the same bits in any worker.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <utility>

namespace thetahat::sdk {

/// The standard fixes this engine's bits, but not those of its distributions, so they are written
/// out.
class RandomStream {
 public:
  /// Each `stream` of a seed has other numbers, as for one chain or one task among several.
  explicit RandomStream(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(seed + 0x9E3779B97F4A7C15 * stream) {}

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

  /// One of 0 to count - 1.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }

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

  double exponential() { return -std::log(uniform()); }

  /// With rate 1 (Marsaglia and Tsang 2000). A chi-squared draw is 2 * gamma(df / 2).
  double gamma(double shape) {
    if (!(shape > 0 && std::isfinite(shape))) return std::nan("");
    if (shape < 1) {
      const double larger = gamma(shape + 1);
      return larger * std::pow(uniform(), 1 / shape);
    }
    const double d = shape - 1.0 / 3;
    for (;;) {
      const double z = normal(), root = 1 + z / std::sqrt(9 * d), v = root * root * root;
      if (v > 0 && std::log(uniform()) < z * z / 2 + d * (1 - v + std::log(v))) return d * v;
    }
  }

  /// Fisher and Yates's, of a vector or a span.
  template <class Range>
  void shuffle(Range&& elements) {
    for (std::size_t i = std::size(elements); i > 1; --i)
      std::swap(elements[i - 1], elements[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace thetahat::sdk
