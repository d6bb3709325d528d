// lognormal(meanlog, sdlog): log(x) is normal with that mean and sd, x > 0.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/normal_tail.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Lognormal {
  static constexpr auto name = "lognormal";
  static constexpr auto summary = "Positive values whose logarithm is normal.";
  static constexpr std::array arguments{
      concave(conjugate(real("meanlog"), TH_FORM_NORMAL), TH_LINK_IDENTITY),
      conjugate(positive("sdlog"), TH_FORM_DEVIATION)};
  static constexpr auto flags = open_below | one_optimum_even_if_censored;

  Expr meanlog, sdlog;

  static Support support() { return {0, infinity}; }

  Expr standardised(Expr x) const { return (log(x) - meanlog) * (1 / sdlog); }

  Expr log_density(Expr x) const {
    return standard_normal_log_density(standardised(x)) - log(sdlog) - weigh(x > 0, log(x));
  }
  Expr log_cdf(Expr x) const { return standard_normal_log_cdf(standardised(x)); }
  Expr log_survival(Expr x) const { return standard_normal_log_cdf(-standardised(x)); }
  Expr quantile(Expr p) const { return exp(meanlog + sdlog * standard_normal_quantile(p)); }
  Expr sample() const { return exp(meanlog + sdlog * normal_draw()); }

  Expr mean() const { return exp(meanlog + square(sdlog) / 2); }
  Expr variance() const { return exp(2 * (meanlog + square(sdlog))) * -expm1(-square(sdlog)); }
  Expr entropy() const { return meanlog + log(sdlog) + (log_sqrt_two_pi + 0.5); }
  Expr kl(const Lognormal& q) const {
    return normal_divergence(meanlog - q.meanlog, sdlog, q.sdlog);
  }

  static Estimates start(Expr x) {
    return {if_else(least(x) > 0, average(log(x)), 0), positive_or(standard_deviation(log(x)), 1)};
  }

  static Mle mle(Expr x) {
    const Lognormal fit{average(log(x)), standard_deviation(log(x))};
    return {.estimates = {fit.meanlog, fit.sdlog},
            .covariance = {square(fit.sdlog), 0, 0, square(fit.sdlog) / 2},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Lognormal)

}  // namespace thetahat::distributions
