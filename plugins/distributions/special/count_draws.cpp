#include "count_draws.hpp"

#include <thetahat/kernel.hpp>

#include "incomplete_beta.hpp"
#include "incomplete_gamma.hpp"

namespace thetahat::distributions {
namespace {

/// The hats below hold from a mean of 10, but inversion is faster up to here.
constexpr double large_mean = 30;

/// Walks up from 0 until the mass passed reaches `u`, or what is left of it is rounding error.
/// ratio(k) is P(k) / P(k - 1).
template <class Ratio>
double invert(double u, double mass_at_zero, Ratio ratio) {
  double k = 0;
  double mass = mass_at_zero;
  double cdf = mass;
  while (u > cdf) {
    mass *= ratio(k + 1);
    if (!(cdf + mass > cdf)) break;
    cdf += mass;
    ++k;
  }
  return k;
}

constexpr int early_steps = 8;

/// What `invert` gives if that is under `early_steps`, and else that number. As a formula it runs
/// on all rows at once, with no branch to mispredict.
template <class Ratio>
Expr invert_early(Expr u, Expr mass_at_zero, Ratio ratio) {
  Expr mass = mass_at_zero, cdf = mass, k = u > cdf;
  for (int step = 1; step < early_steps; ++step) {
    mass = mass * ratio(step);
    cdf = cdf + mass;
    k = k + (u > cdf);
  }
  return k;
}

/// Proposes floor((2a / (1/2 - |u|) + b) u + centre) for u uniform on -1/2 to 1/2.
struct Hat {
  double a, b, centre;
  double height;   ///< the hat's height, times the derivative of that transformation
  double squeeze;  ///< the fraction of the height that is under the mass for all |u| <= 0.43
};

/// `log_mass` is in the units of the hat's height. The first attempt uses `first_uniform`.
template <class LogMass>
double draw_under_hat(Random& random, double first_uniform, const Hat& hat, double greatest,
                      LogMass log_mass) {
  for (double u = first_uniform - 0.5;; u = random.uniform() - 0.5) {
    const double v = random.uniform();
    const double margin = 0.5 - abs(u);
    const double k = floor((2 * hat.a / margin + hat.b) * u + hat.centre);
    if (k < 0 || k > greatest) continue;
    if (margin >= 0.07 && v <= hat.squeeze) return k;
    if (!(log(v * hat.height / (hat.a / square(margin) + hat.b)) > log_mass(k))) return k;
  }
}

/// PTRS, from Hörmann (1993), "The transformed rejection method for generating Poisson random
/// variables". Some programs centre the hat at rate + 0.43, which leaves the hat 0.4% too low in
/// places.
double draw_poisson(Random& random, double u, double rate, double mass_at_zero, double early) {
  if (!(rate >= 0 && rate < infinity)) return not_a_number;
  if (rate < large_mean)
    return early < early_steps ? early
                               : invert(u, mass_at_zero, [&](double k) { return rate / k; });
  const double b = 0.931 + 2.53 * sqrt(rate);
  const Hat hat{.a = -0.059 + 0.02483 * b,
                .b = b,
                .centre = rate + 0.445,
                .height = 1.1239 + 1.1328 / (b - 3.4),
                .squeeze = 0.9277 - 3.6224 / (b - 2)};
  return draw_under_hat(random, u, hat, infinity,
                        [&](double k) { return poisson_log_probability(k, rate); });
}

/// For p <= 1/2. BTRS, from Hörmann (1993), "The generation of binomial random variates".
double draw_binomial(Random& random, double u, double n, double p, double mass_at_zero,
                     double early) {
  if (!(n >= 0 && n < infinity && p >= 0 && p <= 0.5)) return not_a_number;
  if (n * p < large_mean) {
    if (early < early_steps) return early;
    const double odds = p / (1 - p);
    return invert(u, mass_at_zero, [&](double k) { return odds * (n - k + 1) / k; });
  }
  const double sd = sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * sd;
  const Hat hat{.a = -0.0873 + 0.0248 * b + 0.01 * p,
                .b = b,
                .centre = n * p + 0.5,
                .height = (2.83 + 5.1 / b) * sd,
                .squeeze = 0.92 - 4.2 / b};
  const double mode = floor((n + 1) * p);
  return draw_under_hat(random, u, hat, n, [&](double k) {
    return binomial_log_probability(k, n, p) - binomial_log_probability(mode, n, p);
  });
}

}  // namespace

Expr poisson_draw(Expr rate) {
  const Expr u = uniform_draw(), mass_at_zero = exp(-rate);
  return kernel<draw_poisson>(u, rate, mass_at_zero, invert_early(u, mass_at_zero, [&](double k) {
                                return rate * (1 / k);
                              }));
}

// The kernel counts the rarer of successes and failures.
Expr binomial_draw(Expr trials, Expr p) {
  const Expr rarer = min(p, 1 - p);
  const Expr u = uniform_draw(), mass_at_zero = exp(trials * log1p(-rarer));
  const Expr odds = rarer / (1 - rarer);
  const Expr early =
      invert_early(u, mass_at_zero, [&](double k) { return odds * (trials - (k - 1)) * (1 / k); });
  const Expr drawn = kernel<draw_binomial>(u, trials, rarer, mass_at_zero, early);
  return if_else(p <= 0.5, drawn, trials - drawn);
}

}  // namespace thetahat::distributions
