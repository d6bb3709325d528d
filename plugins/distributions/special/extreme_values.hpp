// What the Weibull, Gumbel, GEV and generalized Pareto share: each is a function of an exponential
// variable, its cumulative hazard H.
#pragma once

#include <numbers>

#include "log_gamma.hpp"

namespace thetahat::distributions {

/// log(1 - exp(-H)). For a small H, which may underflow, that is log(H) - H/2.
inline Expr log_failure_probability(Expr log_hazard) {
  const Expr hazard = exp(log_hazard);
  return if_else(log_hazard < -20, log_hazard - hazard / 2, log1mexp(-hazard));
}

/// log(1 + shape z)/shape, which is z at shape 0. Near shape 0 the derivatives would cancel, so the
/// formula there is log(1 + u) = 2 atanh(t), with t = u/(2 + u). Rounding may put z just beyond its
/// end.
inline Expr reduced_variate(Expr z, Expr shape) {
  const Expr u = shape * z;
  const Expr damped = z / (2 + u);
  const Expr series = damped * polynomial(square(shape * damped), {2, 2. / 3, 2. / 5, 2. / 7});
  return if_else(abs(u) < 0.01, series, if_else(u < -1, -infinity, log1p(u)) * (1 / shape));
}

/// The inverse of reduced_variate: (exp(shape y) - 1)/shape.
inline Expr from_reduced_variate(Expr y, Expr shape) {
  const Expr u = shape * y;
  const Expr series = polynomial(u, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040});
  return if_else(abs(u) < 0.01, y * series, expm1(u) * (1 / shape));
}

/// log(E[H^2h] / E[H^h]^2) / h^2 for h > -1/2, where E[H^h] = Gamma(1 + h).
inline Expr log_moment_ratio_per_square(Expr h) {
  return 4 * log_gamma_1p_remainder(2 * h) - 2 * log_gamma_1p_remainder(h);
}

/// KL(p || q), where q's log(H) is `shift` plus `ratio` times p's.
inline Expr gumbel_divergence(Expr ratio, Expr shift) {
  return std::numbers::egamma * (ratio - 1) - log(ratio) - shift + expm1(shift + lgamma(1 + ratio));
}

/// For a start: the scale, widened if need be so that a short tail reaches past the greatest
/// excess.
inline Expr scale_to_reach(Expr excess, Expr scale, Expr shape) {
  return max(scale, 1.05 * greatest(max(-shape, 0) * excess));
}

}  // namespace thetahat::distributions
