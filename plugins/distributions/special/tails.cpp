#include "tails.hpp"

#include <utility>

namespace thetahat::distributions {
namespace {

/// The Legendre polynomial of this degree at x, by Bonnet's recurrence.
Jet<1> legendre(int degree, double at) {
  const auto x = Jet<1>::variable(at, 0);
  Jet<1> previous = 1;
  Jet<1> current = x;
  for (int n = 1; n < degree; ++n) {
    previous = std::exchange(current, ((2 * n + 1.0) * x * current - n * previous) / (n + 1.0));
  }
  return current;
}

/// Newton's method finds the polynomial's root from its asymptotic position.
QuadratureNode gauss_legendre_node(int count, int index) {
  double root = cos(pi * (index + 0.75) / (count + 0.5));
  for (int iteration = 0; iteration < 6; ++iteration) {
    const Jet<1> polynomial = legendre(count, root);
    root -= polynomial.value / polynomial.gradient[0];
  }
  const double derivative = legendre(count, root).gradient[0];
  return {(1 - root) / 2, 1 / ((1 - root) * (1 + root) * square(derivative))};
}

}  // namespace

const std::array<QuadratureNode, 32>& gauss_legendre_rule() {
  static const auto rule = [] {
    std::array<QuadratureNode, 32> nodes{};
    const int count = nodes.size();
    for (int index = 0; index < count; ++index) nodes[index] = gauss_legendre_node(count, index);
    return nodes;
  }();
  return rule;
}

}  // namespace thetahat::distributions
