#include "modelling/model/branches.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::model {
namespace {

/// Each case doubles the work.
constexpr int most_nested_cases = 4;

Node replaced(Node root, Node part, Node replacement) {
  return graph::substitute({&root, 1},
                           [&](Node node) { return node == part ? replacement : Node(); })[0];
}

bool is_threshold(Node node) {
  return (node->is(numerics::Operation::less) || node->is(numerics::Operation::less_equal)) &&
         node->inputs[0]->has_parameters() != node->inputs[1]->has_parameters();
}

/// Whether the parameters move `node` smoothly, and do not merely choose among its values.
bool varies(Node node) { return !graph::Differentiator().of(node).empty(); }

Node rewritten(Node function, int depth) {
  const Nodes parts = graph::reachable({&function, 1});
  const auto found = std::ranges::find_if(parts, is_threshold);
  if (found == parts.end() || depth == most_nested_cases) return function;

  const Node condition = *found;
  const bool holds_above = condition->inputs[1]->has_parameters();
  const Node u = condition->inputs[holds_above ? 1 : 0];
  const Node k = condition->inputs[holds_above ? 0 : 1];
  const auto branch = [&](bool is_above) {
    const Node truth = function->graph->constant(is_above == holds_above ? 1 : 0);
    return rewritten(replaced(function, condition, truth), depth + 1);
  };
  const Node above = branch(true);
  const Node below = branch(false);
  const Node above_at_k = replaced(above, u, k);
  const Node below_at_k = replaced(below, u, k);
  const auto is_usable = [](Node at_k) {
    return !varies(at_k) && (!at_k->is_constant() || std::isfinite(at_k->number));
  };
  if (!is_usable(above_at_k) || !is_usable(below_at_k)) return function;
  const Node idle = holds_above ? select(condition, below_at_k, above_at_k)
                                : select(condition, above_at_k, below_at_k);
  return replaced(above, u, larger(u, k)) + replaced(below, u, smaller(u, k)) - idle;
}

}  // namespace

Node with_explicit_kinks(Node function) { return rewritten(function, 0); }

}  // namespace thetahat::model
