// geometric(p): the probability of x = 0, 1, 2, ... failures before a success is p (1 - p)^x.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/incomplete_beta.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Geometric {
  static constexpr auto name = "geometric";
  static constexpr auto summary = "The failures before the first success, which has probability p.";
  static constexpr std::array arguments{
      concave(conjugate(probability("p", {.upper = "there is no failure"}), TH_FORM_BETA),
              TH_LINK_IDENTITY | TH_LINK_LOG | TH_LINK_QUANTILE)};
  static constexpr auto flags = discrete | one_optimum_even_if_censored;

  Expr p;

  static Support support() { return {0, infinity}; }

  Expr log_density(Expr x) const { return log(p) + weigh(x, log1p(-p)); }
  Expr log_survival(Expr x) const { return (x + 1) * log1p(-p); }
  Expr quantile(Expr level) const { return negative_binomial_quantile(mean(), 1, level); }
  Expr sample() const { return floor(log(uniform_draw()) * (1 / log1p(-p))); }

  Expr mean() const { return (1 - p) / p; }
  Expr variance() const { return mean() / p; }
  Expr entropy() const { return -log(p) - weigh(mean(), log1p(-p)); }

  /// The value for one trial, times the expected number of trials.
  Expr kl(const Geometric& q) const { return bernoulli_divergence(p, q.p) / p; }

  static Estimates start(Expr x) { return {inside_unit_interval(1 / (1 + average(x)))}; }

  static Mle mle(Expr x) {
    const Geometric fit{1 / (1 + average(x))};
    return {.estimates = {fit.p},
            .covariance = {square(fit.p) * (1 - fit.p)},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Geometric)

}  // namespace thetahat::distributions
