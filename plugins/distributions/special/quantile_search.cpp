#include "quantile_search.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "normal_tail.hpp"

namespace thetahat::distributions {
namespace {

/// The smaller tail at a quantile.
struct Target {
  explicit Target(double p)
      : side(p <= 0.5 ? Side::lower : Side::upper), probability(std::min(p, 1 - p)) {}

  /// How far the tail at x is past the target, on the log scale: rising with x, and 0 at the
  /// quantile.
  template <class Number>
  Number overshoot(const LogTail<Number>& tail) const {
    const Number difference = tail.on(side) - log(probability);
    return side == Side::lower ? difference : -difference;
  }

  /// The overshoot that rounding can explain, so that a p equal to the cdf at a count gives that
  /// count. A p near 1 has been rounded itself, which matters in the upper tail.
  double rounding() const {
    const double of_tail = 32 * epsilon * (1 - log(probability));
    return side == Side::lower ? of_tail : of_tail + std::min(epsilon / probability, 1e-6);
  }

  Side side;
  double probability;
};

/// The approximation of Cornish and Fisher (1938).
double guess_count(double p, const CountSummary& counts) {
  const double z = standard_normal_quantile(p);
  const double guess = counts.mean + counts.sd * (z + counts.skewness * (z * z - 1) / 6);
  return std::clamp(round(guess), 0.0, counts.greatest);
}

}  // namespace

// Newton's method in log(x), within a bracket that is halved whenever a step would leave it or is
// not half the one before.
double positive_quantile(double p, double guess,
                         const std::function<LogTail<Jet<1>>(const Jet<1>&)>& tail) {
  constexpr double smallest = std::numeric_limits<double>::min();
  constexpr double largest = 1 / smallest;
  const Target target(p);
  double low = smallest;
  double high = largest;
  double x = std::clamp(guess, low, high);
  double last_step = infinity;
  for (int iteration = 0; iteration < 200 && high > low * (1 + 2 * epsilon); ++iteration) {
    const Jet<1> overshoot = target.overshoot(tail(x * exp(Jet<1>::variable(0, 0))));
    if (std::isnan(overshoot.value)) return not_a_number;
    (overshoot < 0 ? low : high) = x;
    const double step = -overshoot.value / overshoot.gradient[0];
    double next = x + x * expm1(step);
    if (abs(step) < 1e-9 && (abs(overshoot.value) < 1e-8 || next == x)) return next;
    if (!(next > low && next < high && abs(step) < last_step / 2)) next = sqrt(low) * sqrt(high);
    last_step = abs(log(next / x));
    x = next;
  }
  if (low == smallest) return 0;
  return high == largest ? infinity : x;
}

// Below 0, -1/x is positive and rises with x.
double signed_quantile(double p, double guess,
                       const std::function<LogTail<Jet<1>>(const Jet<1>&)>& tail) {
  if (guess > 0) return positive_quantile(p, guess, tail);
  return -1 / positive_quantile(p, -1 / guess, [&](const Jet<1>& at) { return tail(-1 / at); });
}

// Strides that double lead from the guess to a bracket, which bisection closes.
double count_quantile(double p, const CountSummary& counts,
                      const std::function<LogTail<double>(double)>& tail) {
  if (!(p > 0 && p < 1 && counts.sd >= 0 && counts.mean < infinity)) return not_a_number;
  if (counts.sd == 0) return counts.mean;
  const Target target(p);
  const auto reaches = [&](double k) {
    return k >= counts.greatest || (k >= 0 && !(target.overshoot(tail(k)) < -target.rounding()));
  };
  double high = guess_count(p, counts);
  if (std::isnan(high)) high = round(counts.mean);
  double low = high - 1;
  for (double stride = 1; !reaches(high); stride *= 2) low = std::exchange(high, high + stride);
  for (double stride = 1; reaches(low); stride *= 2) high = std::exchange(low, low - stride);
  while (true) {
    const double middle = floor(low + (high - low) / 2);
    if (!(middle > low && middle < high)) return high;
    (reaches(middle) ? high : low) = middle;
  }
}

}  // namespace thetahat::distributions
