#include "modelling/distributions/distribution.hpp"

#include <algorithm>

#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

Node is_in(Domain domain, Node x) {
  switch (domain) {
    case Domain::positive:
    case Domain::positive_vector: return both(less(0, x), less(x, infinity));
    case Domain::nonnegative: return both(at_most(0, x), less(x, infinity));
    case Domain::probability: return both(at_most(0, x), at_most(x, 1));
    case Domain::count: return both(is_in(Domain::nonnegative, x), equal(x, floor(x)));
    case Domain::simplex: return at_most(0, x);
    case Domain::flag:
      return x->is_logical ? x->graph->constant(1) : either(equal(x, 0), equal(x, 1));
    case Domain::bound: return at_most(-infinity, x);
    case Domain::real:
    case Domain::real_vector:
    case Domain::covariance: break;
  }
  return is_finite(x);
}

/// The pivots of Gaussian elimination, as nodes: the D of L D L'.
Nodes pivots_of(Nodes matrix) {
  const std::size_t side = triangle_side(matrix.size());
  const auto at = [&](std::size_t i, std::size_t j) -> Node& {
    return matrix[triangle_place(i, j)];
  };
  Nodes pivots;
  for (std::size_t k = 0; k < side; ++k) {
    pivots.push_back(at(k, k));
    for (std::size_t i = k + 1; i < side; ++i) {
      for (std::size_t j = k + 1; j <= i; ++j) at(i, j) = at(i, j) - at(i, k) / at(k, k) * at(j, k);
    }
  }
  return pivots;
}

Node is_positive_definite(const Nodes& matrix) {
  Node valid = matrix[0]->graph->constant(1);
  for (const Node pivot : pivots_of(matrix)) valid = both(valid, less(0, pivot));
  return valid;
}

}  // namespace

graph::Bounds Argument::bounds(std::size_t element) const {
  switch (domain) {
    case Domain::real:
    case Domain::real_vector:
    case Domain::bound: return {};
    case Domain::positive:
    case Domain::positive_vector:
    case Domain::nonnegative:
    case Domain::count: return {0, infinity};
    case Domain::covariance: {
      const bool ends_a_row = triangle_size(triangle_side(element + 1)) == element + 1;
      return ends_a_row ? graph::Bounds{0, infinity} : graph::Bounds();
    }
    case Domain::probability:
    case Domain::simplex:
    case Domain::flag: break;
  }
  return {0, 1};
}

std::string describe(Domain domain) {
  switch (domain) {
    case Domain::real: return "a finite number";
    case Domain::positive: return "positive";
    case Domain::nonnegative: return "0 or more";
    case Domain::probability: return "between 0 and 1";
    case Domain::count: return "a whole number, 0 or more";
    case Domain::simplex: return "shares that sum to 1";
    case Domain::real_vector: return "finite numbers";
    case Domain::positive_vector: return "positive numbers";
    case Domain::covariance: return "symmetric and positive definite";
    case Domain::flag: return "true or false (1 or 0)";
    case Domain::bound: return "a number";
  }
  return {};
}

Node is_valid(const Argument& argument) {
  const Node one = argument.elements[0]->graph->constant(1);
  Node valid = argument.domain == Domain::simplex      ? sums_to(argument.elements, one)
               : argument.domain == Domain::covariance ? is_positive_definite(argument.elements)
                                                       : one;
  for (const Node element : argument.elements) valid = both(valid, is_in(argument.domain, element));
  return valid;
}

Node least_unexplained(const Nodes& covariance) {
  const Nodes pivots = pivots_of(covariance);
  Node least = covariance[0]->graph->constant(1);
  for (std::size_t k = 1; k < pivots.size(); ++k) {
    least = smaller(least, pivots[k] / covariance[triangle_place(k, k)]);
  }
  return least;
}

Node sums_to(NodeSpan parts, Node whole) {
  return at_most(abs(add_all(parts) - whole), smaller(1e-8 * abs(whole), 0.5));
}

void RowLogLikelihood::confine(Node x, Node end, bool is_lower_end, bool is_open) {
  if (end->is_constant(is_lower_end ? -infinity : infinity)) return;
  const numerics::Operation order =
      is_open ? numerics::Operation::less : numerics::Operation::less_equal;
  const Node inside = is_lower_end ? apply(order, end, x) : apply(order, x, end);
  if (!inside->has_parameters()) {
    possible = both(possible, inside);
    return;
  }
  log_likelihood = select(inside, log_likelihood, -infinity);
  limits.push_back({end, is_lower_end, x});
}

Nodes Distribution::operands() const {
  Nodes all;
  for (const Argument& argument : arguments()) {
    all.insert(all.end(), argument.elements.begin(), argument.elements.end());
  }
  return all;
}

std::size_t Distribution::start_count() const {
  std::size_t count = 1;
  for (const DistributionPointer& part : parts()) count = std::max(count, part->start_count());
  return count;
}

}  // namespace thetahat::distributions
