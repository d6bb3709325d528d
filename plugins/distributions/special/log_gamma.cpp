#include "log_gamma.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/kernel.hpp>

namespace thetahat::distributions {
namespace {

/// Most counts are small, and looking up their log factorials is ten times faster than lgamma.
constexpr int tabulated_factorials = 128;

const auto log_factorials = [] {
  std::array<double, tabulated_factorials> table{};
  for (int n = 0; n < tabulated_factorials; ++n) table[n] = log_gamma(n + 1.0);
  return table;
}();

double log_factorial_of(double n) {
  if (!(n >= 0)) return not_a_number;
  return n < tabulated_factorials ? log_factorials[static_cast<int>(n)] : log_gamma(n + 1);
}

double log_choose_of(double n, double k) {
  const double fewer = std::min(k, n - k);
  const double log_arrangements = n < tabulated_factorials
                                      ? log_factorial_of(n) - log_factorial_of(n - fewer)
                                      : log_rising_factorial(n - fewer + 1, fewer);
  return log_arrangements - log_factorial_of(fewer);
}

Jet<1> digamma_gap_of(const Jet<1>& a) {
  const DigammaGap gap = digamma_gap(a.value);
  return chain(a, gap.value, gap.derivative, gap.second_derivative);
}

/// The approximation of Greenwood and Durand (1960), "Aids for fitting the gamma distribution by
/// maximum likelihood". It is within 0.02% for gaps up to 17, and 3% beyond.
double approximate_inverse_digamma_gap(double gap) {
  if (gap <= 0.5772) return (0.5000876 + gap * (0.1648852 - gap * 0.0544274)) / gap;
  return (8.898919 + gap * (9.05995 + gap * 0.9775373)) /
         (gap * (17.79728 + gap * (11.968477 + gap)));
}

/// Halley's method is exact for a hyperbola, which the gap nearly is, so one step is mostly enough.
double inverse_digamma_gap_of(double gap) {
  if (!(gap > 0 && gap < infinity)) return not_a_number;
  double a = approximate_inverse_digamma_gap(gap);
  for (int iteration = 0; iteration < 3; ++iteration) {
    const DigammaGap at = digamma_gap(a);
    const double miss = at.value - gap;
    const double step =
        miss * at.derivative / (square(at.derivative) - miss * at.second_derivative / 2);
    a -= step;
    if (abs(step) < 1e-4 * a) break;
  }
  return a;
}

}  // namespace

// digamma(a + 1) = digamma(a) + 1/a raises a to where the derivative of Stirling's series holds.
DigammaGap digamma_gap(double a) {
  if (!(a > 0)) return {not_a_number, not_a_number, not_a_number};
  DigammaGap gap{0, 0, 0};
  // Adds c r^power, where r is the reciprocal of a plus a constant.
  const auto add = [&gap](double term, double power, double r) {
    gap.value += term;
    gap.derivative -= power * term * r;
    gap.second_derivative += power * (power + 1) * term * square(r);
  };
  double raised = a;
  for (; raised < stirling_threshold; raised += 1) add(1 / raised, 1, 1 / raised);
  const double r = 1 / raised;
  add(r / 2, 1, r);
  double r_to_power = 1;
  double power = 0;
  for (const double coefficient : stirling_coefficients) {
    r_to_power *= square(r);
    power += 2;
    add((power - 1) * coefficient * r_to_power, power, r);
  }
  if (a >= stirling_threshold) return gap;
  return {gap.value + log(a * r), gap.derivative + (1 / a - r),
          gap.second_derivative + (square(r) - square(1 / a))};
}

Expr log_gamma_1p(Expr a) {
  return kernel<[](auto x) { return log_gamma_1p(x); }>(a);
}

Expr log_beta(Expr a, Expr b) {
  return kernel<[](auto x, auto y) { return log_beta(x, y); }>(a, b);
}

Expr log_factorial(Expr n) { return kernel<log_factorial_of>(n); }

Expr log_choose(Expr n, Expr k) { return kernel<log_choose_of>(n, k); }

Expr stirling_error(Expr a) {
  return kernel<[](auto x) { return stirling_error(x); }>(a);
}

Expr log_factorial_remainder(Expr n) {
  return kernel<[](double k) {
    return k == 0 ? 0 : 0.5 * log(k) + log_sqrt_two_pi + stirling_error(k);
  }>(n);
}

// The term in `a` alone stays out of the kernel, as it is mostly the same for all rows.
Expr log_rising_remainder(Expr a, Expr n) {
  constexpr auto by_row = [](auto x, auto k) { return stirling_error(x + k) - 0.5 * log1p(k / x); };
  return kernel<by_row>(a, n) - stirling_error(a);
}

// The series is the sum of zeta(n)/n (-h)^(n - 2) from n = 2.
Expr log_gamma_1p_remainder(Expr h) {
  const Expr series =
      polynomial(-h, {pi * pi / 12, 1.2020569031595943 / 3, 1.0823232337111382 / 4,
                      1.0369277551433699 / 5, 1.0173430619844491 / 6, 1.0083492773819228 / 7,
                      1.0040773561979443 / 8, 1.0020083928260822 / 9, 1.0009945751278181 / 10,
                      1.0004941886041195 / 11, 1.0002460865533080 / 12});
  return if_else(abs(h) < 0.04, series, (lgamma(1 + h) / h + std::numbers::egamma) / h);
}

Expr digamma_gap(Expr a) { return kernel<digamma_gap_of>(a); }

Expr trigamma_gap(Expr a) {
  return kernel<[](double x) { return -digamma_gap(x).derivative; }>(a);
}

Expr inverse_digamma_gap(Expr gap) { return kernel<inverse_digamma_gap_of>(gap); }

}  // namespace thetahat::distributions
