// ordered_logistic(location, cuts) and ordered_probit: the outcome k = 0, ..., K has
// P(Y <= k) = F(cuts[k] - location), for the logistic or the normal cdf F (McCullagh 1980).
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/normal_tail.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct LogitLink {
  static constexpr auto name = "ordered_logistic";
  static constexpr auto summary = "Ordered levels, with proportional odds.";

  static Expr log_cdf(Expr z) { return log_inv_logit(z); }
  static Expr quantile(Expr p) { return log(p / (1 - p)); }
  /// `gap` is high - low, worked out without the location.
  static Expr log_between(Expr low, Expr high, Expr gap) {
    return log_cdf(high) + log_cdf(-low) + log1mexp(-gap);
  }
};

struct ProbitLink {
  static constexpr auto name = "ordered_probit";
  static constexpr auto summary = "Ordered levels, from cuts of a normal variable.";

  static Expr log_cdf(Expr z) { return standard_normal_log_cdf(z); }
  static Expr quantile(Expr p) { return standard_normal_quantile(p); }
  /// In the nearer tail, where the difference keeps its digits.
  static Expr log_between(Expr low, Expr high, Expr /*gap*/) {
    const Expr is_upper = low + high > 0;
    const Expr outer = log_cdf(if_else(is_upper, -low, high)),
               inner = log_cdf(if_else(is_upper, -high, low));
    return outer + log1mexp(inner - outer);
  }
};

template <class Link>
struct Ordinal {
  static constexpr auto name = Link::name;
  static constexpr auto summary = Link::summary;
  static constexpr std::array arguments{concave(real("location"), TH_LINK_IDENTITY),
                                        real_vector("cuts")};
  static constexpr auto flags = ordinal | one_optimum;

  Expr location;
  Vector cuts;

  /// The cuts on each side of an outcome. An end has the one that it has, twice.
  Expr cut_below(Expr x) const { return element(max(x - 1, 0), cuts); }
  Expr cut_above(Expr x) const { return element(min(x, cuts.size() - 1), cuts); }

  Expr if_rising(Expr value) const {
    Expr rises = 1;
    for (std::size_t k = 1; k < cuts.size(); ++k) rises = rises && cuts[k] >= cuts[k - 1];
    return if_else(rises, value, not_a_number);
  }

  Support support() const { return {0, cuts.size()}; }
  Expr log_density(Expr x) const {
    const Expr low = cut_below(x) - location, high = cut_above(x) - location;
    return if_rising(if_else(x == 0, Link::log_cdf(high),
                             if_else(x == cuts.size(), Link::log_cdf(-low),
                                     Link::log_between(low, high, cut_above(x) - cut_below(x)))));
  }
  Expr log_cdf(Expr x) const {
    return if_else(x < cuts.size(), Link::log_cdf(cut_above(x) - location), 0);
  }
  Expr log_survival(Expr x) const {
    return if_else(x < cuts.size(), Link::log_cdf(location - cut_above(x)), -infinity);
  }
  /// Counts the outcomes whose cdf is below the level by more than its rounding.
  Expr quantile(Expr level) const {
    return if_rising(sum_of(
        cuts.size(), [&](std::size_t k) { return level > exp(log_cdf(k)) * (1 + 4 * epsilon); }));
  }
  Expr sample() const {
    const Expr latent = location + Link::quantile(uniform_draw());
    return if_rising(sum_of(cuts.size(), [&](std::size_t k) { return latent > cuts[k]; }));
  }

  Expr probability(std::size_t k) const { return exp(log_density(k)); }
  Expr mean() const {
    return sum_of(cuts.size(),
                  [&](std::size_t k) { return exp(Link::log_cdf(location - cuts[k])); });
  }
  Expr variance() const {
    return sum_of(cuts.size() + 1,
                  [&](std::size_t k) { return square(k - mean()) * probability(k); });
  }

  /// The cumulative shares, shrunk a little towards equal ones so that the cuts rise.
  Estimates start(Expr x) const {
    Estimates all{0};
    for (std::size_t k = 0; k < cuts.size(); ++k)
      all.push_back(Link::quantile(0.99 * average(x <= k) + 0.01 * (k + 1) / (cuts.size() + 1)));
    return all;
  }
};

using OrderedLogistic = Ordinal<LogitLink>;
using OrderedProbit = Ordinal<ProbitLink>;
THETAHAT_DISTRIBUTION(OrderedLogistic)
THETAHAT_DISTRIBUTION(OrderedProbit)

}  // namespace thetahat::distributions
