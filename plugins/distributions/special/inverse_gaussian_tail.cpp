// The cdf is Phi(z) + exp(2 shape/mean) Phi(-z - 2c), whose second term is a huge number times a
// tiny one. In the Mills ratio M the tails are phi(z) (M(-z) + M(z + 2c)) and
// phi(z) (M(z) - M(z + 2c)).
#include "inverse_gaussian_tail.hpp"

#include <thetahat/kernel.hpp>

#include "normal_tail.hpp"
#include "quantile_search.hpp"

namespace thetahat::distributions {
namespace {

/// M(z) - M(z + gap). For a small gap the subtraction is done inside M(z), the integral of exp(-z v
/// - v^2/2) over v > 0.
template <class Number>
Number mills_decrease(const Number& z, const Number& gap) {
  if (gap > (1 + z) / 2) return mills_ratio(z) - mills_ratio(z + gap);
  return integrate_tail(value_of(z), 1,
                        [&](double v) { return log(-expm1(-v * gap)) - v * (z + v / 2); });
}

template <class Number>
LogTail<Number> inverse_gaussian_tail(const Number& z, const Number& c) {
  const Number log_phi = standard_normal_log_density(z);
  if (log_phi == -infinity) return {z < 0 ? Side::lower : Side::upper, -infinity};
  if (z < -0.25) return {Side::lower, log_phi + log(mills_ratio(-z) + mills_ratio(z + 2 * c))};
  return {Side::upper, log_phi + log(mills_decrease(z, 2 * c))};
}

template <Side Wanted>
constexpr auto log_tail_on = [](auto z, auto c) { return inverse_gaussian_tail(z, c).on(Wanted); };

/// The search starts where z is the normal quantile of p/2, which is close in the lower tail.
double inverse_gaussian_quantile_of(double shape, double p) {
  if (!(shape > 0 && shape < infinity && p > 0 && p < 1)) return not_a_number;
  const double guess = exp(2 * std::asinh(standard_normal_quantile(p / 2) / (2 * sqrt(shape))));
  return positive_quantile(p, guess, [&](const Jet<1>& x) {
    const Jet<1> root = sqrt(x);
    return inverse_gaussian_tail((x - 1) / root * sqrt(shape), sqrt(shape) / root);
  });
}

}  // namespace

Expr inverse_gaussian_log_tail(Side side, Expr z, Expr c) {
  return side == Side::lower ? kernel<log_tail_on<Side::lower>>(z, c)
                             : kernel<log_tail_on<Side::upper>>(z, c);
}

Expr inverse_gaussian_quantile(Expr shape, Expr p) {
  return kernel<inverse_gaussian_quantile_of>(shape, p);
}

}  // namespace thetahat::distributions
