// beta(alpha, beta): the density is x^(alpha - 1) (1 - x)^(beta - 1) / B(alpha, beta), 0 < x < 1.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/gamma_draw.hpp"
#include "special/incomplete_beta.hpp"
#include "special/saddle_point.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Beta {
  static constexpr auto name = "beta";
  static constexpr auto summary = "Proportions between 0 and 1, with mean alpha/(alpha + beta).";
  static constexpr std::array arguments{positive("alpha"), positive("beta")};
  static constexpr auto outcome_form = TH_FORM_BETA;
  static constexpr auto flags = open_below | open_above | one_optimum;

  Expr alpha, beta;

  static Support support() { return {0, 1}; }

  /// At large shapes the textbook form's derivatives cancel as its value does, so both come from
  /// the saddle point. The outer test is of the shapes alone, so that fixed shapes settle the test.
  Expr log_density(Expr x) const {
    const Expr textbook =
        weigh(alpha - 1, log(x)) + weigh(beta - 1, log1p(-x)) - log_beta(alpha, beta);
    const Expr excess = beta * x - alpha * (1 - x);
    const Expr saddle_point = binomial_saddle_point(alpha, beta, excess) -
                              log(1 / alpha + 1 / beta) - (log(x) + log1p(-x));
    const Expr smaller = min(alpha, beta);
    return if_else(smaller < large_shape, textbook,
                   if_else(near_large_mode(smaller, excess), saddle_point, textbook));
  }

  Expr log_cdf(Expr x) const { return beta_log_tail(Side::lower, alpha, beta, x, 1 - x); }
  Expr log_survival(Expr x) const { return beta_log_tail(Side::upper, alpha, beta, x, 1 - x); }
  Expr quantile(Expr p) const { return beta_quantile(alpha, beta, p); }
  Expr sample() const { return beta_draw(alpha, beta); }

  Expr total() const { return alpha + beta; }
  Expr mean() const { return alpha / total(); }
  Expr variance() const { return mean() * (beta / total()) / (total() + 1); }

  /// log B - (alpha - 1) digamma(alpha) - (beta - 1) digamma(beta) + (total - 2) digamma(total),
  /// with the large terms cancelled.
  Expr entropy() const {
    const auto part = [](Expr shape) {
      return 0.5 * log(shape) + stirling_error(shape) + (shape - 1) * digamma_gap(shape);
    };
    return part(alpha) + part(beta) - part(total()) - log(total()) + digamma_gap(total()) +
           log_sqrt_two_pi;
  }

  /// The divergence of the pair of gammas X and Y, less the divergence of X + Y.
  Expr kl(const Beta& q) const {
    const Expr excess = (alpha * q.beta - beta * q.alpha) / total();
    return shape_divergence(alpha, q.alpha) + shape_divergence(beta, q.beta) -
           shape_divergence(total(), q.total()) +
           poisson_divergence(q.alpha, q.total() * mean(), excess) +
           poisson_divergence(q.beta, q.total() * (beta / total()), -excess);
  }

  /// The method of moments.
  static Estimates start(Expr x) {
    const Expr centre = inside_unit_interval(average(x));
    const Expr size = positive_or(centre * (1 - centre) / square(standard_deviation(x)) - 1, 2);
    return {centre * size, (1 - centre) * size};
  }
};

THETAHAT_DISTRIBUTION(Beta)

}  // namespace thetahat::distributions
