// What the incomplete gamma and beta functions share. A `Number` is a double or a Jet.
#pragma once

#include <array>
#include <thetahat/jet.hpp>

namespace thetahat::distributions {

using namespace sdk;

enum class Side { lower, upper };

/// The log probability of whichever tail could be computed directly.
template <class Number>
struct LogTail {
  Side side;
  Number log_probability;

  Number on(Side wanted) const {
    return wanted == side ? log_probability : log1mexp(log_probability);
  }

  /// The same probability, for a variable that runs the other way.
  LogTail mirrored() const {
    return {side == Side::lower ? Side::upper : Side::lower, log_probability};
  }
};

/// No series or fraction here needs more than about 300 terms.
inline constexpr int max_terms = 2000;

/// first + next(1) + next(2) + ..., with `next` called in that order.
template <class Number, class Next>
Number sum_series(const Number& first, Next next) {
  Number sum = first;
  for (int n = 1; n < max_terms; ++n) {
    const Number term = next(static_cast<double>(n));
    sum += term;
    if (negligible(term, sum)) return sum;
  }
  return not_a_number;
}

/// first + a1/(b1 + a2/(b2 + ...)), where terms(n) is the pair (an, bn). Steed's method (Barnett
/// and others 1974) turns the fraction into a series, whose derivatives too can be seen to
/// converge.
template <class Number, class Terms>
Number continued_fraction(const Number& first, Terms terms) {
  Number ratio = 0;  // Of one convergent's denominator to the next one's.
  Number change = 0;
  return sum_series(first, [&](double n) {
    const auto [a, b] = terms(n);
    const Number carried = a * ratio;
    ratio = 1 / (b + carried);
    change = n == 1 ? a * ratio : -(carried * ratio * change);
    return change;
  });
}

/// Near the mode a series needs some 9 sqrt(shape) terms. From this shape on the density is so
/// nearly normal that a fixed rule integrates it to rounding error.
inline constexpr double quadrature_shape = 500;

struct QuadratureNode {
  double position, weight;
};

/// The 32-point Gauss-Legendre rule on 0 to 1.
const std::array<QuadratureNode, 32>& gauss_legendre_rule();

/// The integral of exp(exponent(v)) over v > 0, where the exponent is close to
/// -slope v - curvature v^2 / 2.
template <class Exponent>
auto integrate_tail(double slope, double curvature, Exponent exponent) {
  constexpr double fall = 52;  // The true exponent falls by 40 at least, which leaves out 1e-17.
  const double length = 2 * fall / (slope + std::hypot(slope, sqrt(2 * fall * curvature)));
  decltype(exponent(length)) sum = 0;
  for (const auto [position, weight] : gauss_legendre_rule()) {
    sum += weight * exp(exponent(position * length));
  }
  return sum * length;
}

}  // namespace thetahat::distributions
