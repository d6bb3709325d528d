// categorical(p): the outcome k = 0, ..., K - 1 has probability p[k].
#include <cstddef>
#include <numeric>
#include <thetahat/distribution.hpp>
#include <vector>

#include "special/divergence.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Categorical {
  static constexpr auto name = "categorical";
  static constexpr auto summary = "One of the outcomes 0 to K - 1, each with its own probability.";
  static constexpr std::array arguments{conjugate(simplex("p"), TH_FORM_DIRICHLET)};
  static constexpr auto flags = discrete | one_optimum;

  std::vector<Expr> p;

  Expr sum_over_outcomes(auto term) const {
    Expr sum = 0;
    for (std::size_t k = 0; k < p.size(); ++k) sum += term(k);
    return sum;
  }

  /// P(X <= k) for each k.
  std::vector<Expr> lower_tails() const {
    std::vector<Expr> tails = p;
    std::partial_sum(p.begin(), p.end(), tails.begin());
    return tails;
  }

  /// P(X > k) for each k, summed from the top so that a small one keeps its digits.
  std::vector<Expr> upper_tails() const {
    std::vector<Expr> tails(p.size(), 0);
    std::partial_sum(p.rbegin(), p.rend() - 1, tails.rbegin() + 1);
    return tails;
  }

  static Expr log_of_tail(Expr tail, Expr other) {
    return if_else(tail < other, log(tail), log1p(-other));
  }

  Support support() const { return {0, p.size() - 1}; }

  Expr log_density(Expr x) const { return log(element(x, p)); }

  Expr log_cdf(Expr x) const {
    return log_of_tail(element(x, lower_tails()), element(x, upper_tails()));
  }
  Expr log_survival(Expr x) const {
    return log_of_tail(element(x, upper_tails()), element(x, lower_tails()));
  }

  /// Counts the outcomes whose cdf is below the level by more than the rounding of its sum, as
  /// 0.7 + 0.1 < 0.8 in doubles. The quantile never passes the last possible outcome.
  Expr quantile(Expr level) const {
    const std::vector<Expr> lower = lower_tails();
    const std::vector<Expr> upper = upper_tails();
    return sum_over_outcomes([&](std::size_t k) {
      return level > if_else(upper[k] > 0, lower[k] * (1 + k * epsilon), 1);
    });
  }
  Expr sample() const { return quantile(uniform_draw()); }

  Expr mean() const {
    return sum_over_outcomes([&](std::size_t k) { return k * p[k]; });
  }
  Expr variance() const {
    const Expr centre = mean();
    return sum_over_outcomes([&](std::size_t k) { return square(k - centre) * p[k]; });
  }
  Expr entropy() const {
    return sum_over_outcomes([&](std::size_t k) { return weigh(p[k], -log(p[k])); });
  }
  Expr kl(const Categorical& q) const {
    return sum_over_outcomes([&](std::size_t k) { return poisson_divergence(p[k], q.p[k]); });
  }

  Estimates observed_shares(Expr x) const {
    Estimates shares;
    for (std::size_t k = 0; k < p.size(); ++k) shares.push_back(average(x == k));
    return shares;
  }

  /// Shrunk a little towards equal shares, so that none is 0.
  Estimates start(Expr x) const {
    Estimates shares = observed_shares(x);
    for (Expr& share : shares) share = 0.99 * share + 0.01 / p.size();
    return shares;
  }

  Mle mle(Expr x) const {
    const Categorical fit{observed_shares(x)};
    std::vector<Expr> covariance;
    for (std::size_t i = 0; i < p.size(); ++i) {
      for (std::size_t j = 0; j < p.size(); ++j) {
        covariance.push_back(i == j ? fit.p[i] * (1 - fit.p[i]) : -(fit.p[i] * fit.p[j]));
      }
    }
    return {.estimates = fit.p, .covariance = covariance, .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Categorical)

}  // namespace thetahat::distributions
