#include "beta_binomial_tail.hpp"

#include <algorithm>
#include <thetahat/kernel.hpp>

#include "incomplete_beta.hpp"
#include "quantile_search.hpp"
#include "saddle_point.hpp"

namespace thetahat::distributions {
namespace {

/// Up to this many trials, adding all the probabilities is quicker than an integral.
constexpr double most_summed_trials = 4000;

/// log((P(0) + ... + P(x)) / P(x)), by Horner's rule in the ratios P(k - 1)/P(k).
template <class Number>
Number log_sum_up_to(double trials, const Number& alpha, const Number& beta, double x) {
  Number sum = 1;
  double log_unit = 0;  // The sum is in units of exp(log_unit), so that it cannot overflow.
  double one = 1;
  for (int k = 1; k <= x; ++k) {
    sum = one + sum * ((beta + (trials - k)) / (alpha + (k - 1.0))) * (k / (trials - k + 1));
    if (const double size = value_of(sum); size > 1e50 || size < 1e-50) {
      sum /= size;
      log_unit += log(size);
      one = exp(-log_unit);
    }
  }
  return log(sum) + log_unit;
}

template <class Number>
Number log_odds_by_sums(double trials, const Number& alpha, const Number& beta, double x) {
  const double rest = trials - x - 1;
  const Number log_step = log(beta + rest) - log(alpha + x) + log((x + 1) / (rest + 1));
  return log_step + log_sum_up_to(trials, alpha, beta, x) -
         log_sum_up_to(trials, beta, alpha, rest);
}

/// P(U < V), for U ~ beta(a, b) and V ~ beta(c, d), as an integral over t = logit(V) - log(c/d).
/// Measured from there, V's density keeps its digits however narrow it is.
template <class Number>
struct BetaRace {
  Number a, b, c, d;

  Number log_integrand(const Number& t) const {
    const Number x = c / (c + d * exp(-t));
    const Number y = d / (d + c * exp(t));
    const Number excess = c * y * expm1(t);
    const Number log_density = near_large_mode(std::min(c, d), excess)
                                   ? binomial_saddle_point(c, d, excess) - log(1 / c + 1 / d)
                                   : BetaPoint<Number>{c, d, x, y}.log_density_of_logit();
    return log_density + BetaPoint<Number>{a, b, x, y}.tail().on(Side::lower);
  }

  struct Peak {
    double position, log_height, curvature;
  };

  /// The integrand is log-concave, so Newton's method with short steps finds its one peak.
  Peak peak() const {
    const BetaRace<Jet<1>> by_t{value_of(a), value_of(b), value_of(c), value_of(d)};
    double t = 0;
    for (int iteration = 0; iteration < max_terms; ++iteration) {
      const Jet<1> at = by_t.log_integrand(Jet<1>::variable(t, 0));
      const double step = at.gradient[0] / abs(at.hessian[0]);
      if (!(step * at.gradient[0] > 0.01)) return {t, at.value, abs(at.hessian[0])};
      t += std::clamp(step, -1.0, 1.0);
    }
    return {t, not_a_number, not_a_number};
  }

  /// If V is the narrower, the integrand is a smooth bump, and the trapezoid rule (Trefethen and
  /// Weideman 2014) is exact to rounding.
  Number log_probability() const {
    if (1 / a + 1 / b < 1 / c + 1 / d) return BetaRace{d, c, b, a}.log_probability();
    const Peak top = peak();
    const double step = 0.5 / sqrt(top.curvature + 8);
    const auto term = [&](double n) {
      return exp(log_integrand(top.position + n * step) - top.log_height);
    };
    const Number above = sum_series(term(0), term);
    return top.log_height + log(step * sum_series(above, [&](double n) { return term(-n); }));
  }
};

/// There are at most x successes if the chance of one is below uniform draw x + 1 in order.
template <class Number>
Number log_odds(double trials, const Number& alpha, const Number& beta, double x) {
  if (!(x >= 0 && x < trials && trials < infinity && alpha > 0 && beta > 0)) return not_a_number;
  if (trials <= most_summed_trials) return log_odds_by_sums(trials, alpha, beta, x);
  return BetaRace<Number>{alpha, beta, x + 1, trials - x}.log_probability() -
         BetaRace<Number>{x + 1, trials - x, alpha, beta}.log_probability();
}

/// Only the shapes have derivatives, so Jets of two variables do the work.
constexpr auto log_odds_kernel = []<class Number>(Number trials, Number alpha, Number beta,
                                                  Number x) {
  if constexpr (std::is_same_v<Number, double>) {
    return log_odds(trials, alpha, beta, x);
  } else {
    const Jet<2> odds = log_odds(trials.value, Jet<2>::variable(alpha.value, 0),
                                 Jet<2>::variable(beta.value, 1), x.value);
    const Number da = alpha - alpha.value;
    const Number db = beta - beta.value;
    Number result = da * (odds.gradient[0] + odds.second(0, 0) / 2 * da) +
                    db * (odds.gradient[1] + odds.second(1, 0) * da + odds.second(1, 1) / 2 * db);
    result.value = odds.value;
    return result;
  }
};

double beta_binomial_quantile_of(double trials, double alpha, double beta, double p) {
  if (!(alpha > 0 && beta > 0)) return not_a_number;
  const double total = alpha + beta;
  const double mean = trials * (alpha / total);
  const double sd = sqrt(mean) * sqrt(beta / total) * sqrt((total + trials) / (total + 1));
  return count_quantile(p, {mean, sd, 0, trials}, [&](double k) {
    const double odds = log_odds(trials, alpha, beta, k);
    return LogTail<double>{odds < 0 ? Side::lower : Side::upper,
                           -abs(odds) - log1p(exp(-abs(odds)))};
  });
}

}  // namespace

Expr beta_binomial_log_odds(Expr trials, Expr alpha, Expr beta, Expr x) {
  return kernel<log_odds_kernel>(trials, alpha, beta, x);
}

Expr beta_binomial_quantile(Expr trials, Expr alpha, Expr beta, Expr p) {
  return kernel<beta_binomial_quantile_of>(trials, alpha, beta, p);
}

}  // namespace thetahat::distributions
