// uniform(lower, upper): the density is 1/(upper - lower) between the ends, which it includes.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/logarithms.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Uniform {
  static constexpr auto name = "uniform";
  static constexpr auto summary = "Equally likely values from lower to upper.";
  static constexpr std::array arguments{real("lower"), real("upper")};
  static constexpr auto flags = one_optimum;
  static constexpr auto outcome_form = TH_FORM_CONSTANT;

  Expr lower, upper;

  Support support() const { return {lower, upper}; }

  /// Ends in the wrong order make no distribution, which their domains cannot say.
  Expr width() const { return if_else(lower <= upper, upper - lower, not_a_number); }

  Expr log_density(Expr /*x*/) const { return -log(width()); }
  Expr log_cdf(Expr x) const { return log_fraction(x - lower, upper - x, width()); }
  Expr log_survival(Expr x) const { return log_fraction(upper - x, x - lower, width()); }

  /// From the nearer end, so that rounding never passes the other.
  Expr quantile(Expr p) const {
    return if_else(p < 0.5, lower + p * width(), upper - (1 - p) * width());
  }
  Expr sample() const { return quantile(uniform_draw()); }

  Expr mean() const { return lower + width() / 2; }
  Expr variance() const { return square(width()) / 12; }
  Expr entropy() const { return log(width()); }

  Expr kl(const Uniform& q) const {
    const Expr uncovered = (lower - q.lower) + (q.upper - upper);
    return if_else(lower < q.lower || upper > q.upper, infinity, log1p(uncovered / width()));
  }

  /// A little outside the data, so that all of them are well within the support.
  static Estimates start(Expr x) {
    const Expr margin = 0.05 * positive_or(range(x), positive_or(abs(least(x)), 1));
    return {least(x) - margin, greatest(x) + margin};
  }
};

THETAHAT_DISTRIBUTION(Uniform)

}  // namespace thetahat::distributions
