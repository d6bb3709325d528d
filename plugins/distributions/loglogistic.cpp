// loglogistic(shape, scale): the survival function is 1/(1 + (x/scale)^shape), x > 0.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::ln2;

struct Loglogistic {
  static constexpr auto name = "loglogistic";
  static constexpr auto summary = "Lifetimes whose logarithm is logistic; scale is their median.";
  static constexpr std::array arguments{positive("shape"), concave(positive("scale"), TH_LINK_LOG)};
  static constexpr auto flags = open_below | one_optimum_even_if_censored;

  Expr shape, scale;

  static Support support() { return {0, infinity}; }

  Expr log_odds(Expr x) const { return shape * (log(x) - log(scale)); }

  Expr log_density(Expr x) const {
    return log(shape) - log(scale) + weigh(shape - 1, log(x) - log(scale)) + 2 * log_survival(x);
  }
  Expr log_cdf(Expr x) const { return log_inv_logit(log_odds(x)); }
  Expr log_survival(Expr x) const { return log_inv_logit(-log_odds(x)); }
  Expr quantile(Expr p) const { return scale * exp(log(p / (1 - p)) * (1 / shape)); }
  Expr sample() const { return quantile(uniform_draw()); }

  Expr mean() const { return if_else(shape > 1, scale * (pi / shape) / sin(pi / shape), infinity); }

  /// The squared mean times tan(b)/b - 1, with b = pi/shape. For a small b that needs its series.
  Expr variance() const {
    const Expr b = pi / shape;
    const Expr series =
        polynomial(square(b), {0, 1. / 3, 2. / 15, 17. / 315, 62. / 2835, 1382. / 155925});
    return if_else(shape > 2, square(mean()) * if_else(b < 0.05, series, tan(b) / b - 1), infinity);
  }

  Expr entropy() const { return log(scale) - log(shape) + 2; }

  /// The average size of the log odds is 2 log(2).
  Estimates start(Expr x) const {
    const Expr centre = given_or(scale, positive_or(row_quantile(x, 0.5), 1));
    return {positive_or(2 * ln2 / average(abs(log(x / centre))), 1), centre};
  }
};

THETAHAT_DISTRIBUTION(Loglogistic)

}  // namespace thetahat::distributions
