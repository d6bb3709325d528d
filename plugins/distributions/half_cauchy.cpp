// half_cauchy(scale): the density is 2/(pi scale (1 + (x/scale)^2)), x >= 0.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/logarithms.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct HalfCauchy {
  static constexpr auto name = "half_cauchy";
  static constexpr auto summary = "The size of a Cauchy value centred on 0; scale is its median.";
  static constexpr std::array arguments{concave(positive("scale"), TH_LINK_LOG)};
  static constexpr auto flags = one_optimum_even_if_censored;

  Expr scale;

  static Support support() { return {0, infinity}; }

  Expr log_density(Expr x) const {
    return log(2 / pi) - log(scale) - log1p_square(x * (1 / scale));
  }

  /// log(atan(a/b) / (pi/2)), from the smaller of the two angles.
  static Expr log_angle_fraction(Expr a, Expr b) {
    return if_else(a < b, log_atan(a, b) + log(2 / pi), log1p(-2 / pi * atan(b / a)));
  }
  Expr log_cdf(Expr x) const { return log_angle_fraction(x, scale); }
  Expr log_survival(Expr x) const { return log_angle_fraction(scale, x); }

  Expr quantile(Expr p) const {
    const Expr tangent = tan(pi / 2 * min(p, 1 - p));
    return scale * if_else(p < 0.5, tangent, 1 / tangent);
  }
  Expr sample() const { return quantile(uniform_draw()); }

  static Expr mean() { return infinity; }
  static Expr variance() { return infinity; }
  Expr entropy() const { return log(scale) + log(2 * pi); }

  Expr kl(const HalfCauchy& q) const {
    return log1p_square((scale - q.scale) / (2 * sqrt(scale) * sqrt(q.scale)));
  }

  static Estimates start(Expr x) { return {typical_distance(x, 0)}; }
};

THETAHAT_DISTRIBUTION(HalfCauchy)

}  // namespace thetahat::distributions
