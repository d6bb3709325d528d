#include "modelling/graph/saturation.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

bool is_column_of_data(Node node) { return node->extent == per_row && !node->has_parameters(); }

/// Whether the derivative by input `i` is infinite where that input is 0.
bool is_singular_at_zero(Node node, std::size_t i) {
  if (node->is(Operation::divide)) return i == 1;
  if (node->is(Operation::power))
    return i == 0 && !(node->inputs[1]->is_constant() && node->inputs[1]->number >= 2);
  return node->is(Operation::log) || node->is(Operation::log10) || node->is(Operation::sqrt);
}

/// Whether the node can make a finite number of an infinite input `i`.
bool levels_off(Node node, std::size_t i) {
  if (node->kind == Kind::inv_logit) return i == 0;
  return node->kind == Kind::call || node->is(Operation::exp) || node->is(Operation::expm1) ||
         node->is(Operation::tanh) || node->is(Operation::atan) || is_singular_at_zero(node, i);
}

/// Finds the nodes that depend on an infinite or singular step in some row.
class Singularities {
 public:
  explicit Singularities(const std::function<bool(Node)>& holds_somewhere)
      : holds_somewhere_(holds_somewhere) {}

  /// The node's inputs must have been added.
  void add(Node node) {
    if (!node->has_parameters() || !node->reads_rows) return;
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      const Node input = node->inputs[i];
      if (affects(input) || (is_singular_at_zero(node, i) && has_zero(input)) ||
          (node->kind == Kind::elementwise && has_infinity(input))) {
        affected_.insert(node);
      }
    }
  }

  bool affects(Node node) const { return affected_.contains(node); }

  /// Only a logarithm, a quotient or a power makes an infinity of finite data.
  bool has_infinity(Node node) {
    if (!is_column_of_data(node) || node->is_logical) return false;
    const auto is_singular = [](Node part) {
      return part->is_vector() && part->kind == Kind::elementwise &&
             std::ranges::any_of(part->inputs, [&](const Node& input) {
               return input->is_vector() && is_singular_at_zero(part, &input - part->inputs.data());
             });
    };
    return std::ranges::any_of(reachable({&node, 1}), is_singular) &&
           holds(equal(abs(node), infinity));
  }

 private:
  /// Whether a factor of the node is data that have a 0.
  bool has_zero(Node node) {
    while (node->has_parameters()) {
      if (!node->is_vector() || node->kind != Kind::elementwise) return false;
      const bool is_product = node->is(Operation::multiply);
      if (!is_product && !node->is(Operation::divide) && !node->is(Operation::power) &&
          !node->is(Operation::negate)) {
        return false;
      }
      const Node last = node->inputs.back();
      if (is_product && is_column_of_data(last) && holds(equal(last, 0))) return true;
      if (is_product && is_column_of_data(node->inputs[0]) && holds(equal(node->inputs[0], 0)))
        return true;
      node = is_product && last->is_vector() && last->has_parameters() ? last : node->inputs[0];
    }
    return is_column_of_data(node) && holds(equal(node, 0));
  }

  bool holds(Node condition) {
    const auto [known, is_new] = answers_.try_emplace(condition);
    if (is_new) known->second = holds_somewhere_(condition);
    return known->second;
  }

  const std::function<bool(Node)>& holds_somewhere_;
  std::set<Node, ById> affected_;
  std::map<Node, bool, ById> answers_;
};

Node frozen_where(Node condition, Node node) { return select(condition, frozen(node), node); }

/// `node` on these inputs.
Node rebuilt_on(Node node, const Nodes& inputs) {
  return substitute({&node, 1}, [&](Node part) {
    const auto found = std::ranges::find(node->inputs, part);
    return found == node->inputs.end() ? Node() : inputs[found - node->inputs.begin()];
  })[0];
}

}  // namespace

Nodes with_saturation(NodeSpan roots, const std::function<bool(Node)>& holds_somewhere) {
  Singularities singularities(holds_somewhere);
  std::map<Node, Node, ById> rebuilt;
  const auto current = [&](Node node) { return rebuilt.contains(node) ? rebuilt.at(node) : node; };
  for (const Node node : reachable(roots)) {
    singularities.add(node);
    if (!singularities.affects(node)) continue;
    Nodes inputs;
    for (const Node given : node->inputs) {
      Node input = current(given);
      if (given->is_vector() && given->has_parameters() && levels_off(node, inputs.size())) {
        const Node is_infinite = equal(abs(input), infinity);
        input = frozen_where(is_singular_at_zero(node, inputs.size())
                                 ? either(is_infinite, equal(input, 0))
                                 : is_infinite,
                             input);
      }
      inputs.push_back(input);
    }
    Node result = rebuilt_on(node, inputs);
    // As a term of a linear predictor, the product would put an infinity in the design matrix.
    const Node last = node->inputs.back();
    if (node->is(Operation::divide) && is_column_of_data(last))
      result = frozen_where(equal(last, 0), result);
    for (const Node factor : node->inputs) {
      if (node->is(Operation::multiply) && singularities.has_infinity(factor))
        result = frozen_where(equal(abs(factor), infinity), result);
    }
    rebuilt.emplace(node, result);
  }
  Nodes results;
  for (const Node root : roots) results.push_back(current(root));
  return results;
}

}  // namespace thetahat::graph
