// The log gamma function, and those differences of it that would lose their digits if subtracted.
// A `Number` is a double or a Jet.
#pragma once

#include <array>
#include <cstddef>
#include <thetahat/expr.hpp>
#include <thetahat/jet.hpp>

namespace thetahat::distributions {

using namespace sdk;

/// Stirling's series is exact to rounding from here on.
inline constexpr double stirling_threshold = 10;

/// B(2k) / (2k (2k - 1)), the coefficient of a^(1 - 2k), for k = 1, 2, ...
inline constexpr std::array stirling_coefficients{1. / 12,    -1. / 360,      1. / 1260,
                                                  -1. / 1680, 1. / 1188,      -691. / 360360,
                                                  1. / 156,   -3617. / 122400};

/// stirling_error(a) for a >= stirling_threshold. The series has no branch, so `a` may also be an
/// Expr.
template <class Number>
Number stirling_series(const Number& a) {
  const Number reciprocal = 1 / a;
  const Number step = square(reciprocal);
  Number sum = stirling_coefficients.back();
  for (std::size_t k = stirling_coefficients.size() - 1; k-- > 0;) {
    sum = sum * step + stirling_coefficients[k];
  }
  return sum * reciprocal;
}

/// log(a) - digamma(a), which is about 1/(2a) for large a, and its first two derivatives.
struct DigammaGap {
  double value, derivative, second_derivative;
};
DigammaGap digamma_gap(double a);

using sdk::log_gamma;

template <std::size_t N>
Jet<N> log_gamma(const Jet<N>& a) {
  const DigammaGap gap = digamma_gap(a.value);
  return chain(a, log_gamma(a.value), log(a.value) - gap.value, 1 / a.value - gap.derivative);
}

/// lgamma(a) less Stirling's formula (a - 1/2) log(a) - a + log(2 pi)/2, for any a > 0.
template <class Number>
Number stirling_error(const Number& a) {
  if (a >= stirling_threshold) return stirling_series(a);
  return log_gamma(a) - (a - 0.5) * log(a) + a - log_sqrt_two_pi;
}

/// stirling_series(a + h) - stirling_series(a), with the factor h taken out of each term.
template <class Number>
Number stirling_increase(const Number& a, const Number& h) {
  const Number u = 1 / (a + h);
  const Number v = 1 / a;
  Number quotient = 1;  // (u^n - v^n) / (u - v), for n = 1, 3, 5, ...
  Number power = v;     // v^n
  Number sum = 0;
  for (const double coefficient : stirling_coefficients) {
    sum += coefficient * quotient;
    quotient = square(u) * quotient + (u + v) * power;
    power *= square(v);
  }
  return -(h * u * v * sum);
}

/// log(Gamma(a + h) / Gamma(a)) for a > 0 and h >= 0, accurate however small h is beside a.
template <class Number>
Number log_rising_factorial(Number a, const Number& h) {
  if (!(a > 0)) return not_a_number;
  if (a < stirling_threshold && h > a / 8) return log_gamma(a + h) - log_gamma(a);
  Number growth = 0;  // The product of the factors 1 + h/a that raising a leaves behind, less 1.
  for (; a < stirling_threshold; a += 1) growth += (1 + growth) * (h / a);
  return (a - 0.5) * log1p(h / a) + h * (log(a + h) - 1) + stirling_increase(a, h) - log1p(growth);
}

/// log Gamma(1 + a), accurate near 0.
template <class Number>
Number log_gamma_1p(const Number& a) {
  return log_rising_factorial(Number(1), a);
}

template <class Number>
Number log_beta(const Number& a, const Number& b) {
  return a < b ? log_gamma(a) - log_rising_factorial(b, a)
               : log_gamma(b) - log_rising_factorial(a, b);
}

Expr log_gamma_1p(Expr a);
Expr log_beta(Expr a, Expr b);
Expr stirling_error(Expr a);

/// (log Gamma(1 + h) + egamma h) / h^2 for h > -1, which is smooth at 0.
Expr log_gamma_1p_remainder(Expr h);

/// log(n!) for whole numbers, without derivatives.
Expr log_factorial(Expr n);
Expr log_choose(Expr n, Expr k);

// With L(a) = a log(a) - a, these are log(n!) - L(n), and log(Gamma(a + n) / Gamma(a)) less
// L(a + n) - L(a). The remainders stay small, and the terms in L of a probability add up to
// divergences.
Expr log_factorial_remainder(Expr n);
Expr log_rising_remainder(Expr a, Expr n);

/// log(a) - digamma(a).
Expr digamma_gap(Expr a);

/// trigamma(a) - 1/a.
Expr trigamma_gap(Expr a);

/// The a with digamma_gap(a) = gap.
Expr inverse_digamma_gap(Expr gap);

}  // namespace thetahat::distributions
