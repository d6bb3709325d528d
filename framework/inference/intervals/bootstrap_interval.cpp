#include "inference/intervals/bootstrap_interval.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::intervals {
namespace {

/// The part of the values' spread within which one ties with the estimate.
constexpr double tie_fraction = 1e-7;
/// Influences whose spread is under this part of their size are equal but for rounding error.
constexpr double equal_influences = 1e-12;

/// The value at place (B + 1) p, from 1, among B sorted ones.
double percentile(const std::vector<double>& sorted, double p) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp((count + 1) * p - 1, 0.0, count - 1);
  const double low = sorted[static_cast<std::size_t>(std::floor(place))];
  const double high = sorted[static_cast<std::size_t>(std::ceil(place))];
  if (std::isinf(low) || std::isinf(high)) return p < 0.5 ? low : high;
  return std::lerp(low, high, place - std::floor(place));
}

/// The p at which `percentile` is x. Among ties, it is the one nearest to `estimate`'s side.
double fraction_at(const std::vector<double>& sorted, double x, double estimate) {
  const auto count = static_cast<double>(sorted.size());
  const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), x);
  double place = static_cast<double>(first - sorted.begin());
  if (first != last) {
    const auto ties = static_cast<double>(last - first);
    place += (x == estimate ? (ties + 1) / 2 : x < estimate ? ties : 1);
  } else if (first != sorted.begin() && first != sorted.end() &&
             std::isfinite(*first - first[-1])) {
    place += (x - first[-1]) / (*first - first[-1]);
  }
  return std::clamp(place, 1.0, count) / (count + 1);
}

double standard_deviation(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double shift = 0;
  for (const double value : values) shift += (value - values[0]) / count;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - values[0] - shift, 2);
  return std::sqrt(squares / (count - 1));
}

/// z0: the normal quantile of the fraction of values below the estimate. Ties count half.
double median_bias(const std::vector<double>& sorted, double estimate) {
  const double spread = percentile(sorted, 0.9) - percentile(sorted, 0.1);
  const double slack = std::isfinite(spread) ? tie_fraction * spread : 0;
  const auto below = std::ranges::lower_bound(sorted, estimate - slack) - sorted.begin();
  const auto up_to = std::ranges::upper_bound(sorted, estimate + slack) - sorted.begin();
  return numerics::normal_quantile(static_cast<double>(below + up_to) / 2 /
                                   static_cast<double>(sorted.size()));
}

}  // namespace

void Acceleration::add(double influence, double multiplicity) {
  if (!std::isfinite(influence)) return;
  for (int k = 0; k < 4; ++k) power_sums_[k] += multiplicity * std::pow(influence, k);
}

double Acceleration::value() const {
  const auto [count, first, second, third] = power_sums_;
  const double mean = first / count;
  const double squares = second - mean * first;
  const double cubes = third - 3 * mean * second + 2 * mean * mean * first;
  return squares > equal_influences * second ? cubes / (6 * std::pow(squares, 1.5)) : 0;
}

bool set_bootstrap_interval(Estimate& estimate, std::vector<double>& values, double level,
                            std::optional<double> acceleration, double null_value) {
  std::ranges::sort(values);
  estimate.se = standard_deviation(values);
  const double z0 = acceleration ? median_bias(values, estimate.value) : 0;
  if (!std::isfinite(z0)) return false;
  const auto end = [&](double z) {
    const double room = 1 - acceleration.value_or(0) * (z0 + z);
    if (!(room > 0)) return percentile(values, z0 + z > 0 ? 1 : 0);
    return percentile(values, numerics::normal_cdf(z0 + (z0 + z) / room));
  };
  const double z = -numerics::normal_quantile((1 - level) / 2);
  estimate.lower = end(-z);
  estimate.upper = end(z);
  if (std::isnan(null_value)) return true;

  const double shifted =
      numerics::normal_quantile(fraction_at(values, null_value, estimate.value)) - z0;
  const double room = 1 + acceleration.value_or(0) * shifted;
  set_p_value(estimate, room > 0 ? 2 * numerics::normal_cdf(-std::abs(shifted / room - z0)) : 0,
              null_value, level);
  return true;
}

}  // namespace thetahat::intervals
