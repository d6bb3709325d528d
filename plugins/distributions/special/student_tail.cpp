#include "student_tail.hpp"

#include <algorithm>
#include <numbers>
#include <thetahat/kernel.hpp>

#include "incomplete_beta.hpp"
#include "normal_tail.hpp"
#include "quantile_search.hpp"

namespace thetahat::distributions {
namespace {

/// P(0 < T < z), from the binomial series of the density. Unlike a function of z^2, it has
/// derivatives at 0.
template <class Number>
Number mass_from_zero(const Number& df, const Number& z) {
  const Number step = -square(z) / df;
  Number term = 1;
  const Number sum = sum_series(term, [&](double n) {
    term *= (df / 2 + (n - 0.5)) * step / n;
    return term / (2 * n + 1);
  });
  return z * exp(student_log_peak(df)) * sum;
}

/// log P(|T| > z) = log I_x(df/2, 1/2) at x = df/(df + z^2). Where x is tiny, and z^2 may overflow,
/// the leading term is exact.
template <class Number>
Number log_both_tails(const Number& df, const Number& z) {
  const Number a = df / 2;
  if (z > 1e10 * sqrt(df)) return a * (log(df) - 2 * log(z)) - log(a) - log_beta(a, Number(0.5));
  const Number odds = z * (z / df);
  const Number x = 1 / (1 + odds);
  return BetaPoint<Number>{a, 0.5, x, odds < 1 ? odds * x : 1 - x}.tail().on(Side::lower);
}

template <class Number>
LogTail<Number> student_tail(const Number& df, const Number& z) {
  if (!(df > 0 && df < infinity)) return {Side::lower, not_a_number};
  if (square(value_of(z)) < std::min(value_of(df), 1.0) / 4) {
    return {Side::lower, log(0.5 + mass_from_zero(df, z))};
  }
  return {z < 0 ? Side::lower : Side::upper, log_both_tails(df, abs(z)) - std::numbers::ln2};
}

/// The search starts where log(1 + z^2/df) is the square of the normal quantile over df.
double student_quantile_of(double df, double p) {
  if (!(df > 0 && df < infinity && p > 0 && p < 1)) return not_a_number;
  if (p == 0.5) return 0;
  const double normal = standard_normal_quantile(p);
  const double guess = std::copysign(sqrt(df * expm1(square(normal) / df)), normal);
  return signed_quantile(p, guess, [&](const Jet<1>& z) { return student_tail(Jet<1>(df), z); });
}

}  // namespace

Expr student_log_cdf(Expr df, Expr z) {
  return kernel<[](auto a, auto x) { return student_tail(a, x).on(Side::lower); }>(df, z);
}

Expr student_quantile(Expr df, Expr p) { return kernel<student_quantile_of>(df, p); }

}  // namespace thetahat::distributions
