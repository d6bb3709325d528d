// skew_normal(location, scale, shape): the density is 2 phi(z) Phi(shape z) / scale, with
// z = (x - location)/scale. Shape 0 is the normal.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/normal_tail.hpp"
#include "special/skew_normal_tail.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::ln2;

struct SkewNormal {
  static constexpr auto name = "skew_normal";
  static constexpr auto summary = "A normal that leans to the right for a positive shape.";
  static constexpr std::array arguments{
      real("location"), positive("scale"),
      real("shape", {.lower = "these values lean as far left as a half-normal",
                     .upper = "these values lean as far right as a half-normal"})};

  Expr location, scale, shape;

  Expr standardised(Expr x) const { return (x - location) * (1 / scale); }

  Expr log_density(Expr x) const {
    const Expr z = standardised(x);
    return standard_normal_log_density(z) + standard_normal_log_cdf(shape * z) + (ln2 - log(scale));
  }
  Expr log_cdf(Expr x) const { return skew_normal_log_cdf(shape, standardised(x)); }
  Expr log_survival(Expr x) const { return skew_normal_log_cdf(-shape, -standardised(x)); }
  Expr quantile(Expr p) const { return location + scale * skew_normal_quantile(shape, p); }

  /// z is sin(angle) |U| + cos(angle) V, for normal U and V, and tan(angle) = shape.
  Expr sample() const {
    const Expr folded = abs(normal_draw());
    return location + scale * (sin(atan(shape)) * folded + cos(atan(shape)) * normal_draw());
  }

  static Expr mean_of_z(Expr shape) { return sqrt(2 / pi) * sin(atan(shape)); }

  Expr mean() const { return location + scale * mean_of_z(shape); }
  Expr variance() const { return square(scale) * (1 - square(mean_of_z(shape))); }

  /// The skewness is (2 - pi/2) r^3, where r is the mean of z over its sd. The sample's skewness is
  /// kept away from its limit of 0.995, and from 0, where the likelihood is always stationary.
  static Expr shape_for(Expr skewness) {
    const Expr r = pow(min(max(positive_or(abs(skewness), 0), 0.02), 0.95) / (2 - pi / 2), 1. / 3);
    const Expr size = r / sqrt(2 / pi - (1 - 2 / pi) * square(r));
    return if_else(skewness < 0, -size, size);
  }

  /// The method of moments.
  Estimates start(Expr x) const {
    const Expr sd = spread_or_size(standard_deviation(x), x);
    const Expr lean = given_or(shape, shape_for(average(pow((x - average(x)) * (1 / sd), 3))));
    const Expr width = given_or(scale, sd / sqrt(1 - square(mean_of_z(lean))));
    return {average(x) - width * mean_of_z(lean), width, lean};
  }
};

THETAHAT_DISTRIBUTION(SkewNormal)

}  // namespace thetahat::distributions
