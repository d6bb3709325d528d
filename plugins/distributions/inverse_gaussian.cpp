// inverse_gaussian(mean, shape): the density is sqrt(shape/x^3) phi(z), x > 0, with
// z = sqrt(shape/x) (x - mean)/mean.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/inverse_gaussian_tail.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct InverseGaussian {
  static constexpr auto name = "inverse_gaussian";
  static constexpr auto summary = "First passage times, with variance mean^3/shape.";
  static constexpr std::array arguments{
      positive("mean", {.upper = "the tail is as heavy as that of a Levy distribution"}),
      conjugate(positive("shape"), TH_FORM_GAMMA)};
  static constexpr auto flags = open_below | one_optimum;

  Expr mu, shape;

  static Support support() { return {0, infinity}; }

  /// z for a shape of 1.
  Expr residual(Expr x) const { return (x - mu) * (1 / mu) * (1 / sqrt(x)); }

  Expr log_density(Expr x) const {
    return 0.5 * log(shape) - log_sqrt_two_pi - 0.5 * shape * square(residual(x)) -
           weigh(x > 0, 1.5 * log(x));
  }

  Expr log_tail(Side side, Expr x) const {
    return inverse_gaussian_log_tail(side, sqrt(shape) * residual(x), sqrt(shape) * (1 / sqrt(x)));
  }
  Expr log_cdf(Expr x) const { return log_tail(Side::lower, x); }
  Expr log_survival(Expr x) const { return log_tail(Side::upper, x); }
  Expr quantile(Expr p) const { return mu * inverse_gaussian_quantile(shape / mu, p); }

  /// z^2 is chi-squared, and has two roots in x, a ratio above and below the mean: Michael,
  /// Schucany and Haas (1976), "Generating random variates using transformations with multiple
  /// roots".
  Expr sample() const {
    const Expr w = square(normal_draw()) * (mu / shape / 2);
    const Expr ratio = 1 + w + sqrt(w) * sqrt(w + 2);
    return if_else(uniform_draw() * (1 + ratio) < 1, mu * ratio, mu / ratio);
  }

  Expr mean() const { return mu; }
  Expr variance() const { return square(mu) * (mu / shape); }

  Expr kl(const InverseGaussian& q) const {
    return (poisson_divergence(shape, q.shape) / shape + q.shape * square(q.residual(mu))) / 2;
  }

  /// The shape that makes z^2 average 1; NaN for constant data, whose mean may be rounded.
  static Expr best_shape(Expr x, Expr mean) {
    const Expr spread = average(square(InverseGaussian{mean, 1}.residual(x)));
    return if_else(range(x) > 0, 1 / spread, not_a_number);
  }

  Estimates start(Expr x) const {
    const Expr centre = given_or(mu, positive_or(average(x), 1));
    return {centre, positive_or(best_shape(x, centre), centre)};
  }

  static Mle mle(Expr x) {
    const InverseGaussian fit{average(x), best_shape(x, average(x))};
    return {.estimates = {fit.mu, fit.shape},
            .covariance = {fit.variance(), 0, 0, 2 * square(fit.shape)},
            .average_log_density =
                0.5 * log(fit.shape) - 1.5 * average(log(x)) - (log_sqrt_two_pi + 0.5)};
  }
};

THETAHAT_DISTRIBUTION(InverseGaussian)

}  // namespace thetahat::distributions
