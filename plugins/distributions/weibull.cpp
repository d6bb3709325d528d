// weibull(shape, scale): the survival function is exp(-(x/scale)^shape), x > 0.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/extreme_values.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::egamma;

struct Weibull {
  static constexpr auto name = "weibull";
  static constexpr auto summary = "Lifetimes with survival function exp(-(x/scale)^shape).";
  static constexpr std::array arguments{positive("shape"), concave(positive("scale"), TH_LINK_LOG)};
  static constexpr auto flags = open_below | one_optimum_even_if_censored;

  Expr shape, scale;

  static Support support() { return {0, infinity}; }

  Expr log_cumulative_hazard(Expr x) const { return shape * (log(x) - log(scale)); }
  Expr log_survival(Expr x) const { return -exp(log_cumulative_hazard(x)); }

  Expr log_density(Expr x) const {
    return log(shape) - log(scale) + weigh(shape - 1, log(x) - log(scale)) + log_survival(x);
  }

  Expr log_cdf(Expr x) const { return log_failure_probability(log_cumulative_hazard(x)); }

  Expr at_cumulative_hazard(Expr hazard) const { return scale * exp(log(hazard) * (1 / shape)); }
  Expr quantile(Expr p) const { return at_cumulative_hazard(-log1p(-p)); }
  Expr sample() const { return at_cumulative_hazard(-log(uniform_draw())); }

  Expr mean() const { return scale * exp(log_gamma_1p(1 / shape)); }
  Expr variance() const {
    return square(mean()) * expm1(log_moment_ratio_per_square(1 / shape) / square(shape));
  }

  Expr entropy() const { return egamma * (1 - 1 / shape) + log(scale) - log(shape) + 1; }

  Expr kl(const Weibull& q) const {
    return gumbel_divergence(q.shape / shape, q.shape * log(scale / q.scale));
  }

  /// log(x) has the standard deviation pi / (shape sqrt(6)), and the mean log(scale) - gamma/shape.
  /// An outlier raises the scale until its own hazard is at most 10, where a search is still quick.
  Estimates start(Expr x) const {
    const Expr k = given_or(shape, positive_or(pi / sqrt(6.0) / standard_deviation(log(x)), 1));
    const Expr log_scale = max(average(log(x)) + egamma / k, greatest(log(x)) - log(10.0) / k);
    return {k, positive_or(exp(log_scale), 1)};
  }
};

THETAHAT_DISTRIBUTION(Weibull)

}  // namespace thetahat::distributions
