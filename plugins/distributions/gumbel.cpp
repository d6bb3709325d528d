// gumbel(location, scale): the cdf is exp(-exp(-z)), with z = (x - location)/scale.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/extreme_values.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::egamma;

struct Gumbel {
  static constexpr auto name = "gumbel";
  static constexpr auto summary = "Maxima of many values with exponential tails.";
  static constexpr std::array arguments{concave(real("location"), TH_LINK_IDENTITY),
                                        positive("scale")};
  static constexpr auto flags = one_optimum_even_if_censored;

  Expr location, scale;

  Expr minus_z(Expr x) const { return (location - x) * (1 / scale); }

  Expr log_density(Expr x) const { return minus_z(x) + log_cdf(x) - log(scale); }
  Expr log_cdf(Expr x) const { return -exp(minus_z(x)); }
  Expr log_survival(Expr x) const { return log_failure_probability(minus_z(x)); }
  Expr quantile(Expr p) const { return location - scale * log(-log(p)); }
  Expr sample() const { return quantile(uniform_draw()); }

  Expr mean() const { return location + egamma * scale; }
  Expr variance() const { return square(pi * scale) / 6; }
  Expr entropy() const { return log(scale) + (egamma + 1); }
  Expr kl(const Gumbel& q) const { return gumbel_divergence(scale / q.scale, q.minus_z(location)); }

  /// The scale is from the variance. The location is the best for that scale, which makes exp(-z)
  /// average 1, and is taken relative to the least x so that nothing overflows.
  Estimates start(Expr x) const {
    const Expr width = given_or(scale, sqrt(6.0) / pi * spread_or_size(standard_deviation(x), x));
    const Gumbel from_least{least(x), width};
    return {least(x) - width * log(average(exp(from_least.minus_z(x)))), width};
  }
};

THETAHAT_DISTRIBUTION(Gumbel)

}  // namespace thetahat::distributions
