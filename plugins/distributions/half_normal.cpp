// half_normal(scale): the density is 2 phi(x/scale) / scale, x >= 0.
#include <numbers>
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/normal_tail.hpp"

namespace thetahat::distributions {

using namespace sdk;
using std::numbers::ln2;

struct HalfNormal {
  static constexpr auto name = "half_normal";
  static constexpr auto summary = "The size of a normal value with mean 0 and sd scale.";
  static constexpr std::array arguments{
      concave(conjugate(positive("scale"), TH_FORM_DEVIATION), TH_LINK_LOG)};
  static constexpr auto flags = one_optimum_even_if_censored;

  Expr scale;

  static Support support() { return {0, infinity}; }

  Expr log_density(Expr x) const {
    return standard_normal_log_density(x * (1 / scale)) + (ln2 - log(scale));
  }
  Expr log_survival(Expr x) const { return half_normal_log_survival(x * (1 / scale)); }
  Expr quantile(Expr p) const { return scale * half_normal_quantile(p); }
  Expr sample() const { return scale * abs(normal_draw()); }

  Expr mean() const { return scale * sqrt(2 / pi); }
  Expr variance() const { return square(scale) * (1 - 2 / pi); }
  Expr entropy() const { return log(scale) + (log_sqrt_two_pi + 0.5 - ln2); }
  Expr kl(const HalfNormal& q) const { return normal_divergence(0, scale, q.scale); }

  /// In units of the greatest x, so that no square overflows.
  static Expr root_mean_square(Expr x) {
    return greatest(x) * sqrt(average(square(x * (1 / greatest(x)))));
  }

  static Estimates start(Expr x) { return {positive_or(root_mean_square(x), 1)}; }

  static Mle mle(Expr x) {
    const HalfNormal fit{root_mean_square(x)};
    return {.estimates = {fit.scale},
            .covariance = {square(fit.scale) / 2},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(HalfNormal)

}  // namespace thetahat::distributions
