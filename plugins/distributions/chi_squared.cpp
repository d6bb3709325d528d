// chi_squared(df): the gamma with shape df/2 and rate 1/2. df need not be whole.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "gamma.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::egamma;
using std::numbers::ln2;

struct ChiSquared {
  static constexpr auto name = "chi_squared";
  static constexpr auto summary = "The sum of df squared standard normal values.";
  static constexpr std::array arguments{concave(positive("df"), TH_LINK_IDENTITY)};
  static constexpr auto outcome_form = TH_FORM_GAMMA;
  static constexpr auto flags = open_below | one_optimum;

  Expr df;

  static Support support() { return {0, infinity}; }

  Gamma as_gamma() const { return {df / 2, 0.5}; }

  Expr log_density(Expr x) const { return as_gamma().log_density(x); }
  Expr log_cdf(Expr x) const { return as_gamma().log_cdf(x); }
  Expr log_survival(Expr x) const { return as_gamma().log_survival(x); }
  Expr quantile(Expr p) const { return as_gamma().quantile(p); }
  Expr sample() const { return as_gamma().sample(); }

  Expr mean() const { return df; }
  Expr variance() const { return 2 * df; }
  Expr entropy() const { return as_gamma().entropy(); }
  Expr kl(const ChiSquared& q) const { return as_gamma().kl(q.as_gamma()); }

  /// The best df has digamma(df/2) = average(log(x/2)), and digamma(a) is close to log(a - 1/2) for
  /// a large a, and to -egamma - 1/a for a small one.
  static Estimates start(Expr x) {
    const Expr target = average(log(x)) - ln2;
    return {positive_or(if_else(target > -2.2, 2 * exp(target) + 1, -2 / (target + egamma)), 1)};
  }
};

THETAHAT_DISTRIBUTION(ChiSquared)

}  // namespace thetahat::distributions
