#include "inference/procedures/count_draws.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/special.hpp"

namespace thetahat::procedures {
namespace {

/// Probabilities under this cannot change a uniform.
constexpr double least_probability = 1e-18;

double log_choose(double n, double k) {
  return numerics::log_gamma(n + 1) - numerics::log_gamma(k + 1) - numerics::log_gamma(n - k + 1);
}

/// `ratio(k)` is P(k + 1) / P(k), from `least` to below `most`.
template <class Ratio>
double invert_from_mode(double least, double mode, double most, double log_at_mode, Ratio ratio,
                        double u) {
  double below = std::exp(log_at_mode);
  double above = below;
  double low = mode;
  double high = mode;
  if ((u -= below) <= 0) return mode;
  while (below + above > least_probability) {
    above = high < most ? above * ratio(high++) : 0;
    if ((u -= above) <= 0) return high;
    below = low > least ? below / ratio(--low) : 0;
    if ((u -= below) <= 0) return low;
  }
  return mode;
}

}  // namespace

double binomial_draw(double trials, double p, double u) {
  if (trials == 0 || p <= 0 || p >= 1) return p >= 1 ? trials : 0;
  const double mode = std::min(std::floor((trials + 1) * p), trials);
  const double odds = p / (1 - p);
  return invert_from_mode(
      0, mode, trials,
      log_choose(trials, mode) + mode * std::log(p) + (trials - mode) * std::log1p(-p),
      [=](double k) { return odds * (trials - k) / (k + 1); }, u);
}

double hypergeometric_draw(double all, double marked, double drawn, double u) {
  const double others = all - marked;
  const double least = std::max(drawn - others, 0.0);
  const double most = std::min(drawn, marked);
  if (least == most) return least;
  const double mode = std::clamp(std::floor((drawn + 1) * (marked + 1) / (all + 2)), least, most);
  return invert_from_mode(
      least, mode, most,
      log_choose(marked, mode) + log_choose(others, drawn - mode) - log_choose(all, drawn),
      [=](double k) { return (marked - k) * (drawn - k) / ((k + 1) * (others - drawn + k + 1)); },
      u);
}

}  // namespace thetahat::procedures
