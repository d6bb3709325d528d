// categorical_logit(eta): the outcome k = 1, ..., K has the log odds eta[k - 1] against the outcome
// 0.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

namespace thetahat::distributions {

using namespace sdk;

struct CategoricalLogit {
  static constexpr auto name = "categorical_logit";
  static constexpr auto summary =
      "One of several levels, by the log odds of each against the first.";
  static constexpr std::array arguments{concave(real_vector("eta"), TH_LINK_IDENTITY)};
  static constexpr auto flags = categories | one_optimum;

  Vector eta;

  Expr log_odds(std::size_t k) const { return k == 0 ? Expr(0) : eta[k - 1]; }

  /// log(the sum of exp(log_odds)), from `first` to `last`. It adds one term at a time, as
  /// log(e^a + e^b) = a - log(inv_logit(a - b)), which neither overflows nor has a kink.
  Expr log_total(std::size_t first, std::size_t last) const {
    Expr total = log_odds(first);
    for (std::size_t k = first + 1; k <= last; ++k)
      total = total - log_inv_logit(total - log_odds(k));
    return total;
  }

  Expr probability(std::size_t k) const { return exp(log_odds(k) - log_total(0, eta.size())); }

  Support support() const { return {0, eta.size()}; }
  Expr log_density(Expr x) const {
    return sum_of(eta.size(), [&](std::size_t k) { return weigh(x == k + 1, eta[k]); }) -
           log_total(0, eta.size());
  }

  /// The log odds of Y <= x, which are infinite at the last outcome.
  Expr cumulative_logit(Expr x) const {
    const std::size_t last = eta.size();
    return element(min(x, last - 1), vector_of(last, [&](std::size_t k) {
                     return log_total(0, k) - log_total(k + 1, last);
                   }));
  }
  Expr log_cdf(Expr x) const {
    return if_else(x < eta.size(), log_inv_logit(cumulative_logit(x)), 0);
  }
  Expr log_survival(Expr x) const {
    return if_else(x < eta.size(), log_inv_logit(-cumulative_logit(x)), -infinity);
  }

  /// Counts the outcomes whose cdf is below the level by more than its rounding.
  Expr quantile(Expr level) const {
    return sum_of(eta.size(),
                  [&](std::size_t k) { return level > exp(log_cdf(k)) * (1 + 4 * epsilon); });
  }
  Expr sample() const {
    const Expr level = uniform_draw();
    Expr below = 0, outcome = 0;
    for (std::size_t k = 0; k < eta.size(); ++k) {
      below += probability(k);
      outcome += level > below;
    }
    return outcome;
  }

  Expr mean() const {
    return sum_of(eta.size() + 1, [&](std::size_t k) { return k * probability(k); });
  }
  Expr variance() const {
    return sum_of(eta.size() + 1,
                  [&](std::size_t k) { return square(k - mean()) * probability(k); });
  }

  Estimates start(Expr x) const {
    const auto share = [&](std::size_t k) {
      return 0.99 * average(x == k) + 0.01 / (eta.size() + 1);
    };
    return vector_of(eta.size(), [&](std::size_t k) { return log(share(k + 1) / share(0)); });
  }
};

THETAHAT_DISTRIBUTION(CategoricalLogit)

}  // namespace thetahat::distributions
