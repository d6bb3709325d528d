// inverse_gamma(shape, scale): 1/x is a gamma whose rate is the scale, so the density is
// scale^shape x^(-shape - 1) exp(-scale/x) / Gamma(shape), x > 0.
#include <thetahat/distribution.hpp>

#include "gamma.hpp"
#include "special/incomplete_gamma.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct InverseGamma {
  static constexpr auto name = "inverse_gamma";
  static constexpr auto summary = "Positive values whose reciprocal is gamma, as for a variance.";
  static constexpr std::array arguments{
      positive("shape"),
      concave(conjugate(positive("scale"), TH_FORM_GAMMA), TH_LINK_IDENTITY | TH_LINK_LOG)};
  static constexpr auto outcome_form = TH_FORM_INVERSE_GAMMA;
  static constexpr auto flags = open_below | one_optimum;

  Expr shape, scale;

  static Support support() { return {0, infinity}; }

  Gamma reciprocal() const { return {shape, scale}; }

  Expr log_density(Expr x) const {
    return if_else(1 / x < infinity, reciprocal().log_density(1 / x) - 2 * log(x), -infinity);
  }
  Expr log_cdf(Expr x) const { return reciprocal().log_survival(1 / x); }
  Expr log_survival(Expr x) const { return reciprocal().log_cdf(1 / x); }
  Expr quantile(Expr p) const { return scale * standard_inverse_gamma_quantile(shape, p); }
  Expr sample() const { return 1 / reciprocal().sample(); }

  Expr mean() const { return if_else(shape > 1, scale / (shape - 1), infinity); }
  Expr variance() const { return if_else(shape > 2, square(mean()) / (shape - 2), infinity); }
  Expr entropy() const { return reciprocal().entropy() + 2 * (log(scale) - digamma(shape)); }
  Expr kl(const InverseGamma& q) const { return reciprocal().kl(q.reciprocal()); }

  Estimates start(Expr x) const { return reciprocal().start(1 / x); }

  static Mle mle(Expr x) {
    Mle fit = Gamma::mle(1 / x);
    fit.average_log_density += -2 * average(log(x));
    return fit;
  }
};

THETAHAT_DISTRIBUTION(InverseGamma)

}  // namespace thetahat::distributions
