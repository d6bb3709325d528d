// Constants, and the elementary functions of doubles under the names that Expr and Jet use, so that
// one template serves all three.
#pragma once

#include <cmath>
#include <initializer_list>
#include <limits>
#include <numbers>

namespace thetahat::sdk {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double pi = std::numbers::pi;
inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;

// NOLINTBEGIN(misc-unused-using-decls): they are for the files that include this one.
using std::abs, std::ceil, std::floor, std::round;
using std::atan, std::cos, std::sin, std::tan, std::tanh;
using std::erf, std::erfc, std::exp, std::expm1, std::log, std::log1p, std::pow, std::sqrt;
// NOLINTEND(misc-unused-using-decls)

template <class Number>
Number square(const Number& x) {
  return x * x;
}

/// c[0] + c[1] x + c[2] x^2 + ...
template <class Number>
Number polynomial(const Number& x, std::initializer_list<double> c) {
  const double* coefficient = c.end();
  Number sum = *--coefficient;
  while (coefficient != c.begin()) sum = sum * x + *--coefficient;
  return sum;
}

/// log(1 + x) - x. Near 0 it uses log(1 + x) = 2 atanh(r), with r = x / (2 + x).
inline double log1pmx(double x) {
  if (x == infinity) return -infinity;
  if (!(abs(x) < 0.25)) return log1p(x) - x;
  const double r = x / (2 + x);
  double series = 0;
  for (const double coefficient :
       {1. / 21, 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3}) {
    series = (series + coefficient) * (r * r);
  }
  return r * (2 * series - x);
}

/// log |Gamma(x)|. std::lgamma writes the sign to a global, so threads cannot share that function.
inline double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

/// log(1 - exp(x)) for x <= 0, accurate at both ends.
inline double log1mexp(double x) {
  return x > -std::numbers::ln2 ? log(-expm1(x)) : log1p(-exp(x));
}

}  // namespace thetahat::sdk
