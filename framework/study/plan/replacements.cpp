#include "study/plan/replacements.hpp"

#include "modelling/graph/algebra.hpp"

namespace thetahat::plan {

Nodes replaced(NodeSpan nodes, const Replacements& replacements) {
  if (replacements.empty()) return {nodes.begin(), nodes.end()};
  return graph::substitute(nodes, [&](Node node) {
    return replacements.contains(node) ? replacements.at(node) : Node();
  });
}

std::vector<model::Estimand> rewritten(std::vector<model::Estimand> estimands,
                                       const std::function<Nodes(NodeSpan)>& rewrite) {
  std::vector<Node*> parts;
  Nodes nodes;
  for (model::Estimand& estimand : estimands) {
    for (Node* part : {&estimand.value, &estimand.se, &estimand.lower, &estimand.upper,
                       &estimand.influence, &estimand.df, &estimand.p_value}) {
      if (!*part) continue;
      parts.push_back(part);
      nodes.push_back(*part);
    }
  }
  nodes = rewrite(nodes);
  for (std::size_t i = 0; i < parts.size(); ++i) *parts[i] = nodes[i];
  return estimands;
}

std::pair<Node, Node> solve_for_column(Node outcome, Node value) {
  using numerics::Operation;
  while (outcome->kind != graph::Kind::column) {
    if (outcome->kind != graph::Kind::elementwise) return {};
    const bool is_first = outcome->inputs.front()->is_vector();
    const Node other = is_first ? outcome->inputs.back() : outcome->inputs.front();
    if (outcome->inputs.size() > 1 && !other->is_constant()) return {};
    switch (outcome->operation) {
      case Operation::log: value = exp(value); break;
      case Operation::log1p: value = apply(Operation::expm1, value); break;
      case Operation::negate: value = -value; break;
      case Operation::add: value = value - other; break;
      case Operation::subtract: value = is_first ? value + other : other - value; break;
      case Operation::multiply: value = value / other; break;
      case Operation::divide: value = is_first ? value * other : other / value; break;
      default: return {};
    }
    outcome = is_first ? outcome->inputs.front() : outcome->inputs.back();
  }
  return {outcome, value};
}

}  // namespace thetahat::plan
