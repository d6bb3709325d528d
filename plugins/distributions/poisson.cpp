// poisson(rate): the probability of x = 0, 1, 2, ... is rate^x exp(-rate) / x!.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/count_draws.hpp"
#include "special/divergence.hpp"
#include "special/incomplete_gamma.hpp"
#include "special/saddle_point.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Poisson {
  static constexpr auto name = "poisson";
  static constexpr auto summary = "Counts of independent events, with mean and variance rate.";
  static constexpr std::array arguments{concave(
      conjugate(nonnegative("rate", {.lower = "no count is known to be above 0"}), TH_FORM_GAMMA),
      TH_LINK_IDENTITY | TH_LINK_LOG)};
  static constexpr auto flags = discrete | one_optimum_even_if_censored;

  Expr rate;

  static Support support() { return {0, infinity}; }

  Expr log_density(Expr x) const {
    const Expr textbook = weigh(x, log(rate)) - rate - log_factorial(x);
    const Expr excess = rate - x;
    return refined(textbook,
                   if_else(near_large_mode(x, excess), poisson_saddle_point(x, excess), textbook));
  }

  // There are at most x events by time `rate` if event x + 1, at a gamma time, comes later.
  Expr log_cdf(Expr x) const { return gamma_log_tail(Side::upper, x + 1, rate, log(rate)); }
  Expr log_survival(Expr x) const { return gamma_log_tail(Side::lower, x + 1, rate, log(rate)); }
  Expr quantile(Expr p) const { return poisson_quantile(rate, p); }
  Expr sample() const { return poisson_draw(rate); }

  Expr mean() const { return rate; }
  Expr variance() const { return rate; }
  Expr kl(const Poisson& q) const { return poisson_divergence(rate, q.rate); }

  static Estimates start(Expr x) { return {positive_or(average(x), 0.01)}; }

  static Mle mle(Expr x) {
    const Poisson fit{average(x)};
    return {.estimates = {fit.rate},
            .covariance = {fit.variance()},
            .average_log_density = average(fit.log_density(x))};
  }
};

THETAHAT_DISTRIBUTION(Poisson)

}  // namespace thetahat::distributions
