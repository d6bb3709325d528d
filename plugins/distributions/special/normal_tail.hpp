// The standard normal distribution function and its inverse. A `Number` is a double or a Jet.
#pragma once

#include <numbers>
#include <thetahat/expr.hpp>
#include <thetahat/jet.hpp>

namespace thetahat::distributions {

using namespace sdk;

/// log phi(z). `z` may also be an Expr.
template <class Number>
Number standard_normal_log_density(const Number& z) {
  return -0.5 * square(z) - log_sqrt_two_pi;
}

/// Beyond this z the continued fraction below is exact in 24 terms, and a subtraction would cancel.
inline constexpr double far_normal_tail = 6;

/// phi(t)/Phi(-t) - t, by Laplace's continued fraction 1/(t + 2/(t + 3/(t + ...))).
template <class Number>
Number normal_hazard_excess(const Number& t) {
  Number fraction = 0;
  for (int n = 24; n > 0; --n) fraction = Number(n) / (fraction + t);
  return fraction;
}

/// Phi(-t)/phi(t).
template <class Number>
Number mills_ratio(const Number& t) {
  if (t > far_normal_tail) return 1 / (t + normal_hazard_excess(t));
  return 0.5 * erfc(t / std::numbers::sqrt2) * exp(-standard_normal_log_density(t));
}

/// log Phi(z), with its derivatives accurate for any z.
Expr standard_normal_log_cdf(Expr z);

double standard_normal_quantile(double p);
Expr standard_normal_quantile(Expr p);

/// log P(|Z| > z) for z >= 0, which keeps its digits near 0, and the quantile of |Z|.
Expr half_normal_log_survival(Expr z);
Expr half_normal_quantile(Expr p);

}  // namespace thetahat::distributions
