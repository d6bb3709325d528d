// exponential(rate): the density is rate exp(-rate x), x >= 0.
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Exponential {
  static constexpr auto name = "exponential";
  static constexpr auto summary = "Waiting times with a constant hazard, and mean 1/rate.";
  static constexpr std::array arguments{concave(
      conjugate(positive("rate", {.lower = "the data show no hazard above 0"}), TH_FORM_GAMMA),
      TH_LINK_IDENTITY | TH_LINK_LOG)};
  static constexpr auto flags = one_optimum_even_if_censored;
  static constexpr auto outcome_form = TH_FORM_GAMMA;

  Expr rate;

  static Support support() { return {0, infinity}; }

  Expr log_density(Expr x) const { return log(rate) - rate * x; }
  Expr log_survival(Expr x) const { return -(rate * x); }

  /// For a small cumulative hazard H, which may underflow, log(1 - exp(-H)) = log(H) - H/2.
  Expr log_cdf(Expr x) const {
    const Expr hazard = rate * x;
    return if_else(hazard < 1e-8, log(rate) + log(x) - hazard / 2, log1mexp(-hazard));
  }

  Expr quantile(Expr p) const { return -log1p(-p) / rate; }
  Expr sample() const { return log(uniform_draw()) * (-1 / rate); }

  Expr mean() const { return 1 / rate; }
  Expr variance() const { return square(mean()); }
  Expr entropy() const { return 1 - log(rate); }

  /// r - 1 - log(r), with r = q.rate / rate.
  Expr kl(const Exponential& q) const { return poisson_divergence(rate, q.rate) / rate; }

  static Estimates start(Expr x) { return {positive_or(1 / average(x), 1)}; }

  static Mle mle(Expr x) {
    const Exponential fit{1 / average(x)};
    return {.estimates = {fit.rate},
            .covariance = {square(fit.rate)},
            .average_log_density = -fit.entropy()};
  }
};

THETAHAT_DISTRIBUTION(Exponential)

}  // namespace thetahat::distributions
