// pareto(minimum, shape): the survival function is (minimum/x)^shape, x >= minimum.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/logarithms.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Pareto {
  static constexpr auto name = "pareto";
  static constexpr auto summary = "A power-law tail above a minimum.";
  static constexpr std::array arguments{
      positive("minimum"),
      concave(conjugate(positive("shape"), TH_FORM_GAMMA), TH_LINK_IDENTITY | TH_LINK_LOG)};
  static constexpr auto flags = one_optimum;

  Expr minimum, shape;

  Support support() const { return {minimum, infinity}; }

  Expr log_density(Expr x) const { return log(shape) - log(x) + log_survival(x); }
  Expr log_survival(Expr x) const { return -(shape * log_ratio(x, minimum)); }
  Expr quantile(Expr p) const { return minimum * exp(log1p(-p) * (-1 / shape)); }
  Expr sample() const { return minimum * exp(log(uniform_draw()) * (-1 / shape)); }

  Expr mean() const { return if_else(shape > 1, minimum * (shape / (shape - 1)), infinity); }
  Expr variance() const {
    return if_else(shape > 2, square(mean() / shape) * (shape / (shape - 2)), infinity);
  }
  Expr entropy() const { return log(minimum) - log(shape) + 1 / shape + 1; }

  Expr kl(const Pareto& q) const {
    return if_else(minimum < q.minimum, infinity,
                   poisson_divergence(shape, q.shape) / shape - q.log_survival(minimum));
  }

  /// log(x/minimum) is exponential. The best minimum is the least x, and a search starts just
  /// below.
  Estimates start(Expr x) const {
    const Expr bottom = given_or(minimum, positive_or(least(x), 1));
    const Expr rate = positive_or(1 / average(log_ratio(x, bottom)), 3);
    return {bottom * exp(-0.02 / rate), rate};
  }
};

THETAHAT_DISTRIBUTION(Pareto)

}  // namespace thetahat::distributions
