// binomial(trials, p): the probability of x successes is choose(trials, x) p^x (1 - p)^(trials -
// x).
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/count_draws.hpp"
#include "special/incomplete_beta.hpp"
#include "special/saddle_point.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Binomial {
  static constexpr auto name = "binomial";
  static constexpr auto summary = "The successes in independent trials, each with probability p.";
  static constexpr std::array arguments{
      count("trials"), concave(conjugate(probability("p", {.lower = "there is no success",
                                                           .upper = "there is no failure"}),
                                         TH_FORM_BETA),
                               TH_LINK_IDENTITY | TH_LINK_LOG | TH_LINK_QUANTILE)};
  static constexpr auto flags = discrete | one_optimum;

  Expr trials, p;

  Support support() const { return {0, trials}; }

  /// 1 - p, by way of the logarithm that the host takes from a link: inv_logit(40) rounds to 1.
  Expr failure_probability() const { return exp(log1p(-p)); }

  Expr log_density(Expr x) const {
    const Expr failures = trials - x;
    const Expr textbook = log_choose(trials, x) + weigh(x, log(p)) + weigh(failures, log1p(-p));
    const Expr excess = failures * p - x * failure_probability();
    return refined(textbook, if_else(near_large_mode(min(x, failures), excess),
                                     binomial_saddle_point(x, failures, excess), textbook));
  }

  /// There are more than x successes if uniform draw x + 1 in order, a beta variable, is below p.
  Expr log_tail_of_order_statistic(Side side, Expr x) const {
    return beta_log_tail(side, x + 1, trials - x, p, failure_probability());
  }
  Expr log_cdf(Expr x) const { return log_tail_of_order_statistic(Side::upper, x); }
  Expr log_survival(Expr x) const { return log_tail_of_order_statistic(Side::lower, x); }
  Expr quantile(Expr level) const { return binomial_quantile(trials, p, level); }
  Expr sample() const { return binomial_draw(trials, p); }

  Expr mean() const { return trials * p; }
  Expr variance() const { return trials * p * (1 - p); }

  Estimates start(Expr x) const {
    return {trials, inside_unit_interval(positive_or(average(x) / average(trials), 0))};
  }

  Mle mle(Expr x) const {
    const Binomial fit{trials, average(x) / average(trials)};
    return {.estimates = {0, fit.p},
            .covariance = {0, 0, 0, fit.p * (1 - fit.p) / average(trials)},
            .average_log_density = average(fit.log_density(x))};
  }
};

THETAHAT_DISTRIBUTION(Binomial)

}  // namespace thetahat::distributions
