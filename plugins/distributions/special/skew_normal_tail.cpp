// The cdf is Phi(z) - 2 T(z, shape), with Owen's (1956) T, but that cancels in the short tail. So
// all is written in what T leaves out: for h and a >= 0,
//
//   W(h, a) = Phi(-h) - 2 T(h, a) = 1/pi * integral over t > a of exp(-h^2 (1 + t^2)/2)/(1 + t^2).
#include "skew_normal_tail.hpp"

#include <numbers>
#include <thetahat/kernel.hpp>

#include "normal_tail.hpp"
#include "quantile_search.hpp"

namespace thetahat::distributions {
namespace {

using std::numbers::sqrt2;

/// 2 T(h, a) / phi(h), for a <= 1 and a h <= 2.
template <class Number>
Number owen_ratio(const Number& h, const Number& a) {
  Number sum = 0;
  for (const auto [position, weight] : gauss_legendre_rule()) {
    const Number t = a * position;
    sum += weight * exp(-0.5 * square(h * t)) / (1 + square(t));
  }
  return sqrt(2 / pi) * a * sum;
}

/// log(W/phi(h)), by quadrature in v = h t - b, where b = a h > 2.
template <class Number>
Number log_far_wedge(const Number& h, const Number& b) {
  const Number squared_distance = square(h) + square(b);
  if (squared_distance == infinity) return -infinity;
  const Number integral = integrate_tail(value_of(b), 1, [&](double v) {
    const Number growth = v * (2 * b + v);
    return -0.5 * growth - log1p(growth / squared_distance);
  });
  return log(sqrt(2 / pi) * h) + log(integral) - log(squared_distance) - 0.5 * square(b);
}

/// log(W/phi(h)). For a > 1 it uses W(h, a) = 2 T(a h, 1/a) - Phi(-a h) erf(h / sqrt(2)).
template <class Number>
Number log_wedge(const Number& h, const Number& a) {
  const Number b = a * h;
  if (b > 2) return log_far_wedge(h, b);
  if (a <= 1) return log(mills_ratio(h) - owen_ratio(h, a));
  return 0.5 * (square(h) - square(b)) +
         log(owen_ratio(b, 1 / a) - mills_ratio(b) * erf(h / sqrt2));
}

/// At z = -h <= 0, the cdf is W(h, shape), or for a negative shape 2 Phi(-h) - W(h, -shape).
template <class Number>
LogTail<Number> tail_below_zero(const Number& shape, const Number& h) {
  const Number log_phi = standard_normal_log_density(h);
  if (log_phi == -infinity) return {Side::lower, -infinity};
  const Number log_ratio = log_wedge(h, abs(shape));
  if (shape >= 0) return {Side::lower, log_phi + log_ratio};
  if (h < 0.5) return {Side::upper, log(erf(h / sqrt2) + exp(log_phi + log_ratio))};
  return {Side::lower, log_phi + log(2 * mills_ratio(h) - exp(log_ratio))};
}

template <class Number>
LogTail<Number> skew_normal_tail(const Number& shape, const Number& z) {
  return z > 0 ? tail_below_zero(-shape, z).mirrored() : tail_below_zero(shape, -z);
}

/// The short tail is like that of a normal with sd 1/sqrt(1 + shape^2).
double skew_normal_quantile_of(double shape, double p) {
  if (!(abs(shape) < infinity && p > 0 && p < 1)) return not_a_number;
  const double below_zero = std::atan2(1, shape) / pi;
  if (p == below_zero) return 0;
  const double sign = p < below_zero ? -1 : 1;
  const double sd = sign * shape < 0 ? 1 / std::hypot(1, shape) : 1;
  const double guess = sign * sd * (abs(standard_normal_quantile(p)) + 0.1);
  return signed_quantile(p, guess,
                         [&](const Jet<1>& z) { return skew_normal_tail(Jet<1>(shape), z); });
}

}  // namespace

Expr skew_normal_log_cdf(Expr shape, Expr z) {
  return kernel<[](auto a, auto x) { return skew_normal_tail(a, x).on(Side::lower); }>(shape, z);
}

Expr skew_normal_quantile(Expr shape, Expr p) { return kernel<skew_normal_quantile_of>(shape, p); }

}  // namespace thetahat::distributions
