// discrete_uniform(lower, upper): each whole number from lower to upper is equally likely. The ends
// are real numbers, so that they can be negative, and can be estimated.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/logarithms.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct DiscreteUniform {
  static constexpr auto name = "discrete_uniform";
  static constexpr auto summary = "Equally likely whole numbers from lower to upper, inclusive.";
  static constexpr std::array arguments{real("lower"), real("upper")};
  static constexpr auto flags = discrete | one_optimum;

  Expr lower, upper;

  Support support() const { return {lower, upper}; }

  Expr first() const { return ceil(lower); }
  Expr last() const { return floor(upper); }

  /// Ends with no whole number between them make no distribution.
  Expr outcomes() const { return if_else(first() <= last(), last() - first() + 1, not_a_number); }

  Expr log_density(Expr /*x*/) const { return -log(outcomes()); }
  Expr log_cdf(Expr x) const { return log_fraction(x - first() + 1, last() - x, outcomes()); }
  Expr log_survival(Expr x) const { return log_fraction(last() - x, x - first() + 1, outcomes()); }

  /// A p that only rounding puts above a step of the cdf counts as on it.
  Expr quantile(Expr p) const { return first() - 1 + ceil(p * outcomes() * (1 - 16 * epsilon)); }
  Expr sample() const { return first() - 1 + ceil(uniform_draw() * outcomes()); }

  Expr mean() const { return first() + (outcomes() - 1) / 2; }
  Expr variance() const { return (outcomes() - 1) * (outcomes() + 1) / 12; }
  Expr entropy() const { return log(outcomes()); }

  Expr kl(const DiscreteUniform& q) const {
    return if_else(first() < q.first() || last() > q.last(), infinity,
                   log_ratio(q.outcomes(), outcomes()));
  }

  static Estimates start(Expr x) { return {least(x) - 0.5, greatest(x) + 0.5}; }
};

THETAHAT_DISTRIBUTION(DiscreteUniform)

}  // namespace thetahat::distributions
