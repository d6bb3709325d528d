// logistic(location, scale): the cdf is 1/(1 + exp(-z)), with z = (x - location)/scale.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::ln2;

struct Logistic {
  static constexpr auto name = "logistic";
  static constexpr auto summary = "Symmetric values with exponential tails and a logistic cdf.";
  static constexpr std::array arguments{concave(real("location"), TH_LINK_IDENTITY),
                                        positive("scale")};
  static constexpr auto flags = one_optimum_even_if_censored;

  Expr location, scale;

  Expr standardised(Expr x) const { return (x - location) * (1 / scale); }

  Expr log_density(Expr x) const { return log_cdf(x) + log_survival(x) - log(scale); }
  Expr log_cdf(Expr x) const { return log_inv_logit(standardised(x)); }
  Expr log_survival(Expr x) const { return log_inv_logit(-standardised(x)); }
  Expr quantile(Expr p) const { return location + scale * log(p / (1 - p)); }
  Expr sample() const { return quantile(uniform_draw()); }

  Expr mean() const { return location; }
  Expr variance() const { return square(pi * scale) / 3; }
  Expr entropy() const { return log(scale) + 2; }

  /// The average of |z| is 2 log(2). Unlike a variance, that average heeds an outlier as the
  /// likelihood does.
  Estimates start(Expr x) const {
    const Expr centre = given_or(location, row_quantile(x, 0.5));
    return {centre, spread_or_size(average(abs(x - centre)), x) / (2 * ln2)};
  }
};

THETAHAT_DISTRIBUTION(Logistic)

}  // namespace thetahat::distributions
