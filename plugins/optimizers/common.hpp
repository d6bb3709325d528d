// What the bundled optimizers share.
#pragma once

#include <cmath>
#include <cstddef>
#include <thetahat/linear_algebra.hpp>
#include <thetahat/math.hpp>
#include <thetahat/options.hpp>

namespace thetahat {

using sdk::dot;
using sdk::infinity;

constexpr th_option max_iterations_option(double default_value, const char* summary) {
  return sdk::integer_option("max_iterations", summary, default_value, {1, 1e9});
}

inline constexpr th_option tolerance_option = sdk::number_option(
    "tolerance", "It stops about this many standard errors from the optimum", 1e-6, {0, 1});

/// A generous bound on the rounding error of an objective that is a long sum.
inline double rounding_noise(double value) { return 1e-9 + 1e-11 * std::abs(value); }

inline double norm(const double* a, std::size_t n) { return std::sqrt(dot(a, a, n)); }

inline bool all_finite(const double* a, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) {
    if (!std::isfinite(a[i])) return false;
  }
  return true;
}

}  // namespace thetahat
