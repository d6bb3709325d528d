// laplace(location, scale): the density is exp(-|x - location|/scale) / (2 scale).
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::ln2;

struct Laplace {
  static constexpr auto name = "laplace";
  static constexpr auto summary = "The double exponential, whose best location is the median.";
  static constexpr std::array arguments{concave(real("location"), TH_LINK_IDENTITY),
                                        conjugate(positive("scale"), TH_FORM_INVERSE_GAMMA)};
  static constexpr auto flags = one_optimum_even_if_censored;

  Expr location, scale;

  Expr standardised(Expr x) const { return (x - location) * (1 / scale); }

  Expr log_density(Expr x) const { return -abs(x - location) * (1 / scale) - (log(scale) + ln2); }

  static Expr log_mass_below(Expr z) { return if_else(z < 0, z - ln2, log1p(-0.5 * exp(-z))); }
  Expr log_cdf(Expr x) const { return log_mass_below(standardised(x)); }
  Expr log_survival(Expr x) const { return log_mass_below(-standardised(x)); }

  Expr quantile(Expr p) const {
    return location + if_else(p < 0.5, scale, -scale) * log(2 * min(p, 1 - p));
  }
  Expr sample() const { return quantile(uniform_draw()); }

  Expr mean() const { return location; }
  Expr variance() const { return 2 * square(scale); }
  Expr entropy() const { return log(scale) + (ln2 + 1); }

  /// r - 1 - log(r) + r (exp(-d) - 1 + d), for scales in the ratio r, and locations d scales apart.
  Expr kl(const Laplace& q) const {
    const Expr d = abs(standardised(q.location));
    const Expr of_shift = if_else(d < 1, -log1pmx(expm1(-d)), expm1(-d) + d);
    return (poisson_divergence(q.scale, scale) + scale * of_shift) / q.scale;
  }

  Estimates start(Expr x) const {
    const Expr centre = given_or(location, median(x));
    return {centre, spread_or_size(average(abs(x - centre)), x)};
  }

  /// The likelihood has a kink here and no Hessian, so the information is the expected one.
  static Mle mle(Expr x) {
    const Laplace fit{median(x), average(abs(x - median(x)))};
    return {.estimates = {fit.location, fit.scale},
            .covariance = {square(fit.scale), 0, 0, square(fit.scale)},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Laplace)

}  // namespace thetahat::distributions
