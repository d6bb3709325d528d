#include "incomplete_gamma.hpp"

#include <algorithm>
#include <thetahat/kernel.hpp>
#include <utility>

#include "log_gamma.hpp"
#include "normal_tail.hpp"
#include "quantile_search.hpp"
#include "saddle_point.hpp"

namespace thetahat::distributions {
namespace {

/// Below this x, P(a, x) = x^a / Gamma(a + 1) to rounding error.
constexpr double tiny_x = 1e-20;

/// log(x^a exp(-x) / Gamma(a + 1)), a factor of both tails.
template <class Number>
Number log_factor(const Number& a, const Number& x) {
  if (a < large_shape) return a * log(x) - x - log_gamma(a + 1);
  if (near_large_mode(a, x - a)) return poisson_saddle_point(a, x - a);
  return a * log(x / a) - (x - a) + poisson_peak(a);
}

/// P = x^a / Gamma(a + 1) (1 + a sum (-x)^n / (n! (a + n))). Each part of its logarithm is of order
/// a, so Q keeps its digits where a is tiny and P nearly 1.
template <class Number>
Number log_lower_for_small_shape(const Number& a, const Number& x) {
  Number power = 1;
  const Number sum = sum_series(Number(0), [&](double n) {
    power *= x / -n;
    return power / (a + n);
  });
  return a * log(x) - log_gamma_1p(a) + log1p(a * sum);
}

/// P = factor (1 + x/(a + 1) + x^2/((a + 1)(a + 2)) + ...).
template <class Number>
Number log_lower_by_series(const Number& a, const Number& x) {
  Number term = 1;
  return log_factor(a, x) + log(sum_series(term, [&](double n) { return term *= x / (a + n); }));
}

/// Legendre's continued fraction: Q = a factor / (x - a + 1 + 1 (a - 1)/(x - a + 3 + 2 (a -
/// 2)/(...))).
template <class Number>
Number log_upper_by_fraction(const Number& a, const Number& x) {
  const Number first = x - a + 1;
  const Number fraction =
      continued_fraction(first, [&](double n) { return std::pair(n * (a - n), first + 2 * n); });
  return log_factor(a, x) + log(a) - log(fraction);
}

/// Integrates the density at x (1 + u), with u running away from the mode.
template <class Number>
LogTail<Number> tail_by_quadrature(const Number& a, const Number& x) {
  const double direction = x < a ? -1 : 1;
  const Number slope = direction * (x - a + 1);
  const Number integral = integrate_tail(value_of(slope), value_of(a), [&](double v) {
    return (a - 1) * log1pmx(direction * v) - slope * v;
  });
  return {x < a ? Side::lower : Side::upper, log_factor(a, x) + log(a * integral)};
}

template <class Number>
LogTail<Number> gamma_tail(const Number& a, const Number& x) {
  if (!(a > 0 && a < infinity && x >= 0)) return {Side::lower, not_a_number};
  if (x == 0) return {Side::lower, -infinity};
  if (x == infinity) return {Side::upper, -infinity};
  if (a > quadrature_shape && near_large_mode(a, x - a)) return tail_by_quadrature(a, x);
  if (x > a + 1) return {Side::upper, log_upper_by_fraction(a, x)};
  return {Side::lower, a < 1 ? log_lower_for_small_shape(a, x) : log_lower_by_series(a, x)};
}

template <Side Wanted>
constexpr auto gamma_tail_on = [](auto a, auto x) { return gamma_tail(a, x).on(Wanted); };

/// The search starts from Wilson and Hilferty's (1931) approximation, or in the lower tail from the
/// leading term.
double gamma_quantile_of(double a, double p) {
  if (!(a > 0 && a < infinity && p > 0 && p < 1)) return not_a_number;
  const double lower_bound = exp((log(p) + log_gamma_1p(a)) / a);
  if (lower_bound < tiny_x) return lower_bound;
  const double root = 1 - 1 / (9 * a) + standard_normal_quantile(p) / (3 * sqrt(a));
  return positive_quantile(p, std::max(lower_bound, a * root * root * root),
                           [&](const Jet<1>& x) { return gamma_tail(Jet<1>(a), x); });
}

/// From p = 1/2 on, 1 - p is exact.
double inverse_gamma_quantile_of(double a, double p) {
  if (!(p > 0 && p < 0.5 && a > 0 && a < infinity)) return 1 / gamma_quantile_of(a, 1 - p);
  const double guess = 1 / (a - standard_normal_quantile(p) * sqrt(a) - log(2 * p));
  return positive_quantile(
      p, guess, [&](const Jet<1>& x) { return gamma_tail(Jet<1>(a), 1 / x).mirrored(); });
}

/// At most k events by time `rate` means that event k + 1 comes later.
double poisson_quantile_of(double rate, double p) {
  const CountSummary counts{rate, sqrt(rate), 1 / sqrt(rate), infinity};
  return count_quantile(p, counts, [&](double k) { return gamma_tail(k + 1, rate).mirrored(); });
}

}  // namespace

Expr gamma_log_tail(Side side, Expr a, Expr x, Expr log_x) {
  const Expr leading_term = a * log_x - log_gamma_1p(a);
  if (side == Side::lower) {
    return if_else(x < tiny_x, leading_term, kernel<gamma_tail_on<Side::lower>>(a, x));
  }
  return if_else(x < tiny_x, log1mexp(leading_term), kernel<gamma_tail_on<Side::upper>>(a, x));
}

Expr standard_gamma_quantile(Expr a, Expr p) { return kernel<gamma_quantile_of>(a, p); }

Expr standard_inverse_gamma_quantile(Expr a, Expr p) {
  return kernel<inverse_gamma_quantile_of>(a, p);
}

Expr poisson_quantile(Expr rate, Expr p) { return kernel<poisson_quantile_of>(rate, p); }

double poisson_log_probability(double count, double rate) { return log_factor(count, rate); }

}  // namespace thetahat::distributions
