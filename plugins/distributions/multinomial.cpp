// multinomial(trials, p): the probability of the counts x, which sum to the trials, is
// trials! times the product of p[k]^x[k] / x[k]!.
#include <numeric>
#include <thetahat/distribution.hpp>

#include "special/count_draws.hpp"
#include "special/divergence.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Multinomial {
  static constexpr auto name = "multinomial";
  static constexpr auto summary = "How many of some independent trials fall in each category.";
  static constexpr std::array arguments{count("trials"),
                                        conjugate(simplex("p"), TH_FORM_DIRICHLET)};
  static constexpr auto flags = vector_outcome | discrete | one_optimum;

  Expr trials;
  Vector p;

  Expr sum_over_categories(auto term) const { return sum_of(p.size(), term); }

  Support support() const { return {0, trials}; }
  Expr outcome_sum() const { return trials; }

  /// With many trials the textbook terms cancel. The value is then that of independent Poisson
  /// counts given their sum, each measured from its peak.
  Expr log_density(const Vector& x) const {
    const Expr textbook = log_factorial(trials) + sum_over_categories([&](std::size_t k) {
                            return weigh(x[k], log(p[k])) - log_factorial(x[k]);
                          });
    const auto peak = [](Expr n) {
      return if_else(n == 0, 0, -(0.5 * log(n) + log_sqrt_two_pi + stirling_error(n)));
    };
    const Expr poissons = sum_over_categories(
        [&](std::size_t k) { return peak(x[k]) - poisson_divergence(x[k], trials * p[k]); });
    return refined(textbook, if_else(trials < 10'000, textbook, poissons - peak(trials)));
  }

  /// Each count is a binomial draw from the trials that the earlier counts leave.
  Vector sample() const {
    Vector tails = p;
    std::partial_sum(p.rbegin(), p.rend(), tails.rbegin());
    Vector counts;
    Expr left = trials;
    for (std::size_t k = 0; k + 1 < p.size(); ++k) {
      counts.push_back(binomial_draw(left, if_else(p[k] == 0, 0, p[k] / tails[k])));
      left = left - counts.back();
    }
    counts.push_back(left);
    return counts;
  }

  Vector mean() const {
    return vector_of(p.size(), [&](std::size_t k) { return trials * p[k]; });
  }

  Expr covariance_of_one_trial(std::size_t i, std::size_t j) const {
    return p[i] * (i == j ? 1 - p[i] : -p[j]);
  }

  Symmetric variance() const {
    return {p.size(),
            [&](std::size_t i, std::size_t j) { return trials * covariance_of_one_trial(i, j); }};
  }

  Expr kl(const Multinomial& q) const {
    const Expr each =
        sum_over_categories([&](std::size_t k) { return poisson_divergence(p[k], q.p[k]); });
    return if_else(trials == q.trials, weigh(trials, each), infinity);
  }

  Vector observed_shares(const Vector& x) const {
    return vector_of(p.size(), [&](std::size_t k) { return average(x[k]) / average(trials); });
  }

  /// Shrunk a little towards equal shares, so that none is 0.
  Estimates start(const Vector& x) const {
    Estimates estimates{trials};
    for (const Expr share : observed_shares(x)) estimates.push_back(0.99 * share + 0.01 / p.size());
    return estimates;
  }

  /// The trials are not estimated, but have the first place in each list.
  Mle mle(const Vector& x) const {
    const Multinomial fit{trials, observed_shares(x)};
    Mle result{{0}, Vector(p.size() + 1, 0), average(fit.log_density(x))};
    for (std::size_t i = 0; i < p.size(); ++i) {
      result.estimates.push_back(fit.p[i]);
      result.covariance.emplace_back(0);
      for (std::size_t j = 0; j < p.size(); ++j) {
        result.covariance.push_back(fit.covariance_of_one_trial(i, j) / average(trials));
      }
    }
    return result;
  }
};

THETAHAT_DISTRIBUTION(Multinomial)

}  // namespace thetahat::distributions
