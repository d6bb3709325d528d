// The normal, t and chi-squared distribution functions of plain numbers, for an estimator's own
// intervals and tests. They have about 12 digits, also far in the tails.
#pragma once

#include <algorithm>
#include <thetahat/math.hpp>
#include <utility>

namespace thetahat::sdk {
namespace detail {

/// 1 / (b(0) + a(1) / (b(1) + a(2) / ...)), by Lentz's method (Thompson and Barnett 1986).
/// `term(k)` gives a(k) and b(k).
template <class Term>
double continued_fraction(double first, Term term) {
  constexpr int most_terms = 100'000;
  constexpr double tiny = 1e-300;
  double c = 1 / tiny, d = 1 / first, value = d;
  for (int k = 1; k < most_terms; ++k) {
    const auto [a, b] = term(k);
    d = b + a * d;
    c = b + a / c;
    d = 1 / (d == 0 ? tiny : d);
    c = c == 0 ? tiny : c;
    value *= c * d;
    if (!(abs(c * d - 1) > 4 * epsilon)) break;
  }
  return value;
}

/// I_x(a, b) over x^a (1 - x)^b / B(a, b), for x under about a / (a + b). It is the even part of
/// DLMF 8.17.22, written with y = 1 - x so that nothing cancels (DiDonato and Morris 1992).
inline double beta_fraction(double a, double b, double x, double y) {
  const double lambda = a * y - b * x + 1;
  return continued_fraction(a * lambda / (a + 1), [=](double k) {
    const double before = a + 2 * k - 1, share = k * (b - k) * x / before;
    return std::pair((a + k - 1) * (a + b + k - 1) * x * share / before,
                     k + share + (a + k) * (lambda + k * (1 + y)) / (before + 2));
  });
}

/// The log of the t density at 0. The series is that of log Gamma(a + 1/2) - log Gamma(a).
inline double t_log_peak(double df) {
  constexpr double large_df = 40;
  if (df < large_df) return log_gamma((df + 1) / 2) - log_gamma(df / 2) - log(pi * df) / 2;
  return polynomial(1 / (df * df), {-1. / 4, 1. / 24, -1. / 20, 17. / 112, -31. / 36}) / df -
         log_sqrt_two_pi;
}

inline double t_density(double df, double t, double log_peak) {
  return exp(log_peak - (df + 1) / 2 * log1p(t * t / df));
}

/// P(T > t) for t >= 0, given the density there.
inline double t_upper_tail(double df, double t, double density) {
  const double x = df / (df + t * t), y = t * t / (df + t * t);
  if (t * t > 1) return t * density * beta_fraction(df / 2, 0.5, x, y) / 2;
  return (1 - t * density * beta_fraction(0.5, df / 2, y, x)) / 2;
}

}  // namespace detail

inline double normal_cdf(double z) { return erfc(-z / std::numbers::sqrt2) / 2; }

/// Halley's method, from Abramowitz and Stegun's 26.2.22.
inline double normal_quantile(double p) {
  if (p > 0.5) return -normal_quantile(1 - p);
  if (!(p > 0) || p == 0.5) return p == 0 ? -infinity : p == 0.5 ? 0 : not_a_number;
  const double r = sqrt(-2 * log(p));
  double z = (2.30753 + 0.27061 * r) / (1 + r * (0.99229 + 0.04481 * r)) - r;
  for (int round = 0; round < 3; ++round) {
    const double step = (normal_cdf(z) / p - 1) * exp(z * z / 2 + log_sqrt_two_pi + log(p));
    z -= step / (1 + z * step / 2);
  }
  return z;
}

/// An infinite df is the normal.
inline double t_cdf(double df, double t) {
  if (!(df > 0) || std::isnan(t)) return not_a_number;
  if (df == infinity || std::isinf(t * t)) return normal_cdf(t);
  const double tail =
      detail::t_upper_tail(df, abs(t), detail::t_density(df, t, detail::t_log_peak(df)));
  return t < 0 ? tail : 1 - tail;
}

/// `z` is the normal quantile of the same p, for a caller that asks at many degrees of freedom.
/// Newton's method on log t and the log of the tail, from Abramowitz and Stegun's 26.7.5.
inline double t_quantile(double df, double p, double z) {
  constexpr int most_steps = 60;
  constexpr double last_step = 1e-5, longest_step = 20;
  if (!(df > 0)) return not_a_number;
  if (df == infinity || z == 0 || !std::isfinite(z)) return z;
  const double tail = std::min(p, 1 - p), log_peak = detail::t_log_peak(df), w = z * z;
  double t = abs(z) * polynomial(1 / std::max(df, 1.0),
                                 {1, (w + 1) / 4, polynomial(w, {3, 16, 5}) / 96,
                                  polynomial(w, {-15, 17, 19, 3}) / 384,
                                  polynomial(w, {-945, -1920, 1482, 776, 79}) / 92160});
  for (int round = 0; round < most_steps && std::isfinite(t * t); ++round) {
    const double density = detail::t_density(df, t, log_peak);
    const double reached = detail::t_upper_tail(df, t, density), slope = t * density / reached;
    const double step = std::clamp(log(reached / tail) / slope, -longest_step, longest_step);
    if (!(abs(step) >= last_step)) {
      // The last step also takes the curvature.
      t *= exp(step - step * step * (1 + slope - (df + 1) * t * t / (df + t * t)) / 2);
      break;
    }
    t *= exp(step);
  }
  return std::copysign(t, z);
}

inline double t_quantile(double df, double p) { return t_quantile(df, p, normal_quantile(p)); }

/// P(X <= x) and P(X > x), by DLMF 8.7.1 and 8.9.2. The smaller keeps its digits.
inline std::pair<double, double> chi_squared_tails(double df, double x) {
  if (!(df > 0) || std::isnan(x)) return {not_a_number, not_a_number};
  if (x <= 0 || x == infinity) return {x <= 0 ? 0 : 1, x <= 0 ? 1 : 0};
  const double a = df / 2, z = x / 2, front = exp(a * log(z) - z - log_gamma(a));
  if (z > a + 1) {
    const double above = front * detail::continued_fraction(z + 1 - a, [=](double k) {
                           return std::pair(k * (a - k), z + 1 - a + 2 * k);
                         });
    return {1 - above, above};
  }
  double term = 1 / a, sum = term;
  for (int k = 1; term > epsilon * sum; ++k) sum += term *= z / (a + k);
  return {front * sum, 1 - front * sum};
}

inline double chi_squared_cdf(double df, double x) { return chi_squared_tails(df, x).first; }
inline double chi_squared_survival(double df, double x) { return chi_squared_tails(df, x).second; }

/// By bisection of its logarithm, on the smaller tail.
inline double chi_squared_quantile(double df, double p) {
  if (!(df > 0 && p >= 0 && p <= 1)) return not_a_number;
  if (p == 0 || p == 1) return p == 0 ? 0 : infinity;
  double low = 1e-300, high = 3 * df + 100;
  for (int halving = 0; halving < 64; ++halving) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    const auto [below, above] = chi_squared_tails(df, middle);
    ((p < 0.5 ? below < p : above > 1 - p) ? low : high) = middle;
  }
  return high;
}

}  // namespace thetahat::sdk
