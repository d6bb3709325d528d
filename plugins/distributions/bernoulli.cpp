// bernoulli(p): 1 with probability p, and otherwise 0.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Bernoulli {
  static constexpr auto name = "bernoulli";
  static constexpr auto summary = "One trial: 1 with probability p, and otherwise 0.";
  static constexpr std::array arguments{concave(
      conjugate(probability("p", {.lower = "there is no success", .upper = "there is no failure"}),
                TH_FORM_BETA),
      TH_LINK_IDENTITY | TH_LINK_LOG | TH_LINK_QUANTILE)};
  static constexpr auto flags = discrete | one_optimum;

  Expr p;

  static Support support() { return {0, 1}; }

  Expr log_density(Expr x) const { return if_else(x == 1, log(p), log1p(-p)); }

  // The host asks for the tails only at 0.
  Expr log_cdf(Expr /*x*/) const { return log1p(-p); }
  Expr log_survival(Expr /*x*/) const { return log(p); }

  /// A sum, as 1 - 0.9 < 0.1 in doubles.
  Expr quantile(Expr level) const { return level + p > 1 || p == 1; }
  Expr sample() const { return uniform_draw() < p; }

  Expr mean() const { return p; }
  Expr variance() const { return p * (1 - p); }
  Expr entropy() const { return -weigh(p, log(p)) - weigh(1 - p, log1p(-p)); }
  Expr kl(const Bernoulli& q) const { return bernoulli_divergence(p, q.p); }

  static Estimates start(Expr x) { return {inside_unit_interval(average(x))}; }

  static Mle mle(Expr x) {
    const Bernoulli fit{average(x)};
    return {.estimates = {fit.p},
            .covariance = {fit.variance()},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Bernoulli)

}  // namespace thetahat::distributions
