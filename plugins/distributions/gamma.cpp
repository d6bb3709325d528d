// gamma(shape, rate): the density is rate^shape x^(shape - 1) exp(-rate x) / Gamma(shape), x > 0.
#include "gamma.hpp"

#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/gamma_draw.hpp"
#include "special/incomplete_gamma.hpp"
#include "special/saddle_point.hpp"

namespace thetahat::distributions {

/// At a large shape the textbook form's derivatives cancel as its value does, so both come from
/// the saddle point. The outer test is of the shape alone, so that a fixed shape settles the test.
Expr Gamma::log_density(Expr x) const {
  const Expr textbook = shape * log(rate) - lgamma(shape) + weigh(shape - 1, log(x)) - rate * x;
  const Expr excess = rate * x - shape;
  const Expr saddle_point = poisson_saddle_point(shape, excess) + log(shape) - log(x);
  return if_else(shape < large_shape, textbook,
                 if_else(near_large_mode(shape, excess), saddle_point, textbook));
}

Expr Gamma::log_cdf(Expr x) const {
  return gamma_log_tail(Side::lower, shape, rate * x, log(rate) + log(x));
}

Expr Gamma::log_survival(Expr x) const {
  return gamma_log_tail(Side::upper, shape, rate * x, log(rate) + log(x));
}

Expr Gamma::quantile(Expr p) const { return standard_gamma_quantile(shape, p) / rate; }

Expr Gamma::sample() const {
  const GammaDraw draw = standard_gamma_draw(shape);
  return draw.base * (1 / rate) * exp(draw.log_boost);
}

/// shape - log(rate) + lgamma(shape) + (1 - shape) digamma(shape), with the large terms
/// cancelled.
Expr Gamma::entropy() const {
  return 0.5 * log(shape) - log(rate) + log_sqrt_two_pi + stirling_error(shape) +
         (shape - 1) * digamma_gap(shape);
}

Expr Gamma::kl(const Gamma& q) const {
  return shape_divergence(shape, q.shape) +
         q.shape * (poisson_divergence(q.mean(), mean()) / q.mean());
}

/// log(average(x)) - average(log(x)), as an average of terms that cannot cancel one another.
static Expr log_spread(Expr x) {
  const Expr ratio = x * (1 / average(x));
  return if_else(range(x) > 0, average(max(ratio - 1 - log(ratio), 0)), 0);
}

Estimates Gamma::start(Expr x) const {
  const Expr rough_shape = given_or(shape, positive_or(inverse_digamma_gap(log_spread(x)), 1));
  return {rough_shape, positive_or(rough_shape / average(x), 1)};
}

/// The shape solves log(shape) - digamma(shape) = log_spread(x).
Mle Gamma::mle(Expr x) {
  const Expr spread = log_spread(x);
  const Expr a = inverse_digamma_gap(spread);
  const Expr shape_variance = 1 / trigamma_gap(a);
  const Expr per_mean = 1 / average(x);
  const Expr covariance = shape_variance * per_mean;
  return {.estimates = {a, a * per_mean},
          .covariance = {shape_variance, covariance, covariance,
                         (shape_variance + a) * square(per_mean)},
          .average_log_density =
              log(sqrt(a) * per_mean) - log_sqrt_two_pi - stirling_error(a) - (a - 1) * spread};
}

THETAHAT_DISTRIBUTION(Gamma)

}  // namespace thetahat::distributions
