// negative_binomial(mean, size): with p = size/(size + mean), the probability of x = 0, 1, 2, ...
// is Gamma(size + x) / (Gamma(size) x!) p^size (1 - p)^x. An infinite size is the Poisson.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/count_draws.hpp"
#include "special/divergence.hpp"
#include "special/gamma_draw.hpp"
#include "special/incomplete_beta.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct NegativeBinomial {
  static constexpr auto name = "negative_binomial";
  static constexpr auto summary = "Overdispersed counts, with variance mean + mean^2/size.";
  static constexpr std::array arguments{
      nonnegative("mean"),
      positive("size", {.upper = "these counts are no more spread than a Poisson"})};
  static constexpr auto flags = discrete | one_optimum;

  Expr mu, size;

  static Support support() { return {0, infinity}; }

  /// Its value at a mean of x, less the divergences of x failures and `size` successes from what so
  /// many trials should give. No terms cancel, however large the count or the size.
  Expr log_density(Expr x) const {
    const Expr trials_ratio = (size + x) * (1 / (size + mu));
    const Expr excess = (mu - x) * p();
    return log_rising_remainder(size, x) - log_factorial_remainder(x) -
           poisson_divergence(x, mu * trials_ratio, excess) -
           poisson_divergence(size, size * trials_ratio, -excess);
  }

  Expr p() const { return 1 / (1 + mu / size); }

  Expr log_tail(Side side, Expr x) const {
    return beta_log_tail(side, size, x + 1, p(), mu / (size + mu));
  }
  Expr log_cdf(Expr x) const { return log_tail(Side::lower, x); }
  Expr log_survival(Expr x) const { return log_tail(Side::upper, x); }
  Expr quantile(Expr level) const { return negative_binomial_quantile(mu, size, level); }

  /// A Poisson count whose rate is a gamma draw.
  Expr sample() const {
    const GammaDraw draw = standard_gamma_draw(size);
    return poisson_draw(draw.base * (mu / size) * exp(draw.log_boost));
  }

  Expr mean() const { return mu; }
  Expr variance() const { return mu * (1 + mu / size); }

  /// The method of moments, with a variance at least 5% above the Poisson's.
  static Estimates start(Expr x) {
    const Expr centre = positive_or(average(x), 0.01);
    const Expr dispersion = positive_or(square(standard_deviation(x)) / centre, 1);
    return {centre, centre / max(dispersion - 1, 0.05)};
  }
};

THETAHAT_DISTRIBUTION(NegativeBinomial)

}  // namespace thetahat::distributions
