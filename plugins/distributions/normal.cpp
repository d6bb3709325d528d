// normal(mean, sd): the density is exp(-z^2/2) / (sd sqrt(2 pi)), with z = (x - mean)/sd.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/normal_tail.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Normal {
  static constexpr auto name = "normal";
  static constexpr auto summary = "The Gaussian distribution, by its mean and standard deviation.";
  static constexpr std::array arguments{
      concave(conjugate(real("mean"), TH_FORM_NORMAL), TH_LINK_IDENTITY),
      conjugate(positive("sd"), TH_FORM_DEVIATION)};
  static constexpr auto flags = one_optimum_even_if_censored;
  static constexpr auto outcome_form = TH_FORM_NORMAL;

  Expr mu, sd;

  Expr standardised(Expr x) const { return (x - mu) * (1 / sd); }

  Expr log_density(Expr x) const {
    return -0.5 * square(standardised(x)) - (log(sd) + log_sqrt_two_pi);
  }
  Expr log_cdf(Expr x) const { return standard_normal_log_cdf(standardised(x)); }
  Expr log_survival(Expr x) const { return standard_normal_log_cdf(-standardised(x)); }
  Expr quantile(Expr p) const { return mu + sd * standard_normal_quantile(p); }
  Expr sample() const { return mu + sd * normal_draw(); }

  Expr mean() const { return mu; }
  Expr variance() const { return square(sd); }
  Expr entropy() const { return log(sd) + (log_sqrt_two_pi + 0.5); }
  Expr kl(const Normal& q) const { return normal_divergence(mu - q.mu, sd, q.sd); }

  static Estimates start(Expr x) { return {average(x), spread_or_size(standard_deviation(x), x)}; }

  static Mle mle(Expr x) {
    const Normal fit{average(x), standard_deviation(x)};
    return {.estimates = {fit.mu, fit.sd},
            .covariance = {fit.variance(), 0, 0, fit.variance() / 2},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Normal)

}  // namespace thetahat::distributions
