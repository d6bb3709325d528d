// gev(location, scale, shape): the cdf is exp(-exp(-y)), with y = log(1 + shape z)/shape and
// z = (x - location)/scale. A positive shape is a heavy tail, and shape 0 is the Gumbel.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/extreme_values.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::egamma;

struct Gev {
  static constexpr auto name = "gev";
  static constexpr auto summary = "The generalized extreme value distribution of maxima.";
  static constexpr std::array arguments{real("location"), positive("scale"), real("shape")};

  Expr location, scale, shape;

  Support support() const {
    const Expr end = location - scale / shape;
    return {if_else(shape > 0, end, -infinity), if_else(shape < 0, end, infinity)};
  }

  Expr reduced(Expr x) const { return reduced_variate((x - location) * (1 / scale), shape); }
  Expr from_reduced(Expr y) const { return location + scale * from_reduced_variate(y, shape); }

  Expr log_density(Expr x) const {
    const Expr y = reduced(x);
    return if_else(y == -infinity, -infinity, log_cdf(x) - weigh(1 + shape, y) - log(scale));
  }
  Expr log_cdf(Expr x) const { return -exp(-reduced(x)); }
  Expr log_survival(Expr x) const { return log_failure_probability(-reduced(x)); }
  Expr quantile(Expr p) const { return from_reduced(-log(-log(p))); }
  Expr sample() const { return quantile(uniform_draw()); }

  /// The average of 1 + shape z is Gamma(1 - shape). This is its logarithm over the shape.
  Expr reduced_mean() const { return egamma + shape * log_gamma_1p_remainder(-shape); }

  Expr mean() const { return if_else(shape < 1, from_reduced(reduced_mean()), infinity); }

  /// scale^2 (Gamma(1 - 2 shape) - Gamma(1 - shape)^2) / shape^2.
  Expr variance() const {
    const Expr relative = from_reduced_variate(log_moment_ratio_per_square(-shape), square(shape));
    return if_else(shape < 0.5, square(scale * exp(shape * reduced_mean())) * relative, infinity);
  }

  Expr entropy() const { return log(scale) + egamma * (shape + 1) + 1; }

  /// From quantiles at equal steps in y, whose gaps grow by exp(shape step). A start stays
  /// well above shape -1, below which the likelihood is unbounded, and its scale is wide enough for
  /// both extremes of the data to be plausible.
  Estimates start(Expr x) const {
    constexpr double step = 1.1;
    const auto quantile_at = [&](double y) { return row_quantile(x, exp(-exp(-y))); };
    const Expr low = quantile_at(0) - quantile_at(-step);
    const Expr high = quantile_at(2 * step) - quantile_at(step);
    const Expr growth = log(positive_or(high / low, 1)) / (2 * step);
    const Expr xi = given_or(shape, max(growth, -0.3));
    const Expr centre = given_or(location, quantile_at(0));
    const Expr width = positive_or((quantile_at(step) - centre) / from_reduced_variate(step, xi),
                                   typical_distance(x, centre));
    const Expr to_reach_least = greatest((x - centre) / from_reduced_variate(-2.5, xi));
    return {centre, scale_to_reach(x - centre, max(width, to_reach_least), xi), xi};
  }
};

THETAHAT_DISTRIBUTION(Gev)

}  // namespace thetahat::distributions
