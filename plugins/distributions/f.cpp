// f(df1, df2): the ratio of two chi-squareds, each over its degrees of freedom. Its share
// df1 x / (df1 x + df2) is a beta with the shapes df1/2 and df2/2.
#include <thetahat/distribution.hpp>

#include <thetahat/estimates.hpp>
#include "special/gamma_draw.hpp"
#include "special/incomplete_beta.hpp"
#include "special/log_gamma.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct VarianceRatio {
  static constexpr auto name = "f";
  static constexpr auto summary = "The ratio of two independent estimates of one variance.";
  static constexpr std::array arguments{positive("df1"), positive("df2")};
  static constexpr auto flags = open_below;

  Expr df1, df2;

  static Support support() { return {0, infinity}; }

  Expr odds(Expr x) const { return x * (df1 / df2); }

  Expr log_density(Expr x) const {
    return weigh(df1 / 2 - 1, log(odds(x))) - (df1 + df2) / 2 * log1p(odds(x)) + log(df1 / df2) -
           log_beta(df1 / 2, df2 / 2);
  }

  Expr log_tail(Side side, Expr x) const {
    return beta_log_tail(side, df1 / 2, df2 / 2, odds(x) / (1 + odds(x)), 1 / (1 + odds(x)));
  }
  Expr log_cdf(Expr x) const { return log_tail(Side::lower, x); }
  Expr log_survival(Expr x) const { return log_tail(Side::upper, x); }

  /// The share and the rest are found apart, as either may round to 1.
  Expr quantile(Expr p) const {
    const Expr share = beta_quantile(df1 / 2, df2 / 2, p);
    const Expr rest = if_else(share < 0.5, 1 - share, beta_quantile(df2 / 2, df1 / 2, 1 - p));
    return df2 / df1 * share / rest;
  }

  Expr sample() const {
    const GammaDraw above = standard_gamma_draw(df1 / 2);
    const GammaDraw below = standard_gamma_draw(df2 / 2);
    return df2 / df1 * above.base / below.base * exp(above.log_boost - below.log_boost);
  }

  Expr mean() const { return if_else(df2 > 2, df2 / (df2 - 2), infinity); }
  Expr variance() const {
    return if_else(df2 > 4, 2 * square(df2 / (df2 - 2)) * (df1 + df2 - 2) / (df1 * (df2 - 4)),
                   infinity);
  }

  Expr entropy() const {
    const Expr a = df1 / 2, b = df2 / 2;
    return log(b / a) + log_beta(a, b) + (1 - a) * digamma(a) - (1 + b) * digamma(b) +
           (a + b) * digamma(a + b);
  }

  /// log x has about the mean 1/df2 - 1/df1 and the variance 2/df1 + 2/df2.
  static Estimates start(Expr x) {
    const Expr half = square(standard_deviation(log(x))) / 4, skew = average(log(x)) / 2;
    return {positive_or(1 / max(half - skew, half / 4), 5),
            positive_or(1 / max(half + skew, half / 4), 5)};
  }
};

THETAHAT_DISTRIBUTION(VarianceRatio)

}  // namespace thetahat::distributions
