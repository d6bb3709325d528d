#include "modelling/model/optima/curvature.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/algebra.hpp"

namespace thetahat::model {
namespace {

using graph::Kind;
using numerics::Operation;

Curvature negated(Curvature a) { return {a.is_concave, a.is_convex}; }

/// What holds for both holds for their sum, and for a choice between them.
Curvature shared(Curvature a, Curvature b) {
  return {a.is_convex && b.is_convex, a.is_concave && b.is_concave,
          a.is_log_convex && b.is_log_convex, a.is_sum_of_squares && b.is_sum_of_squares};
}

}  // namespace

Curvature Curvatures::of(Node node) {
  if (!known_.contains(node->id)) {
    for (const Node part : graph::reachable({&node, 1})) {
      if (!known_.contains(part->id)) known_.emplace(part->id, from_inputs(part));
    }
  }
  return known(node);
}

Curvature Curvatures::from_inputs(Node node) {
  if (!node->has_parameters()) {
    const bool is_positive = ranges_.of(node).lower >= 0;
    return {true, true, is_positive, is_positive};
  }
  if (is_leaf(node->kind)) return {true, true};
  if (node->kind == Kind::elementwise) return of_operation(node);
  if (node->kind == Kind::lookup) return of_choice(node);
  const Curvature a = known(node->inputs[0]);
  if (node->kind == Kind::sum || node->kind == Kind::mean) return a;
  if (node->kind == Kind::refined && node->inputs[0]->has_parameters()) return a;
  return {.is_convex = node->kind == Kind::greatest && a.is_convex,
          .is_concave = node->kind == Kind::log1mexp
                            ? a.is_convex
                            : (node->kind == Kind::least || node->kind == Kind::log_inv_logit) &&
                                  a.is_concave};
}

Curvature Curvatures::of_operation(Node node) {
  const Node first = node->inputs.front();
  const Node last = node->inputs.back();
  const Curvature a = known(first);
  const Curvature b = known(last);
  if (node->is(Operation::copy)) return a;
  if (node->is(Operation::negate)) return negated(a);
  if (node->is(Operation::add)) return shared(a, b);
  if (node->is(Operation::subtract)) return shared(a, negated(b));
  if (node->is(Operation::multiply) || node->is(Operation::weigh) || node->is(Operation::absorb))
    return of_product(first, last);
  if (node->is(Operation::divide) && !last->has_parameters()) return of_product(first, last);
  if (node->is(Operation::power)) return of_power(first, last);
  if (node->is(Operation::select)) return of_choice(node);
  if (node->is(Operation::exp)) return {.is_convex = a.is_convex, .is_log_convex = a.is_convex};
  if (node->is(Operation::log) || node->is(Operation::log1p))
    return {a.is_log_convex, a.is_concave};
  if (node->is(Operation::sqrt)) return {a.is_sum_of_squares, a.is_concave};
  return {.is_convex = (node->is(Operation::abs) && a.is_affine()) ||
                       (node->is(Operation::expm1) && a.is_convex) ||
                       (node->is(Operation::max) && a.is_convex && b.is_convex),
          .is_concave = node->is(Operation::min) && a.is_concave && b.is_concave};
}

Curvature Curvatures::of_product(Node a, Node b) {
  if (a == b) return of_power(a, a->graph->constant(2));
  if (b->has_parameters()) std::swap(a, b);
  if (b->has_parameters()) {
    const bool is_log_convex = known(a).is_log_convex && known(b).is_log_convex;
    return {.is_convex = is_log_convex, .is_log_convex = is_log_convex};
  }
  const graph::Bounds factor = ranges_.of(b);
  if (factor.lower >= 0) return known(a);
  if (factor.upper <= 0) return negated(known(a));
  return {known(a).is_affine(), known(a).is_affine()};
}

Curvature Curvatures::of_power(Node base, Node exponent) {
  if (!exponent->is_constant() || !(exponent->number >= 1)) return {};
  const Curvature a = known(base);
  const bool is_even = std::fmod(exponent->number, 2) == 0;
  return {.is_convex = (a.is_affine() && is_even) || (a.is_convex && ranges_.of(base).lower >= 0),
          .is_sum_of_squares = a.is_affine() && exponent->number == 2};
}

/// A choice by the parameters counts only if it confines them to a support, which is an interval.
Curvature Curvatures::of_choice(Node node) const {
  const NodeSpan options = NodeSpan(node->inputs).subspan(1);
  if (node->inputs[0]->has_parameters()) {
    const auto is_inside = [](Node option) {
      return !option->is_constant() || option->number > -infinity;  // It is false for NaN too.
    };
    if (std::ranges::count_if(options, is_inside) > 1) return {};
    return {.is_concave = std::ranges::all_of(
                options, [this](Node option) { return known(option).is_concave; })};
  }
  Curvature all = known(options[0]);
  for (const Node option : options) all = shared(all, known(option));
  return all;
}

}  // namespace thetahat::model
