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
    for (Node* part :
         {&estimand.value, &estimand.se, &estimand.lower, &estimand.upper, &estimand.influence}) {
      if (!*part) continue;
      parts.push_back(part);
      nodes.push_back(*part);
    }
  }
  nodes = rewrite(nodes);
  for (std::size_t i = 0; i < parts.size(); ++i) *parts[i] = nodes[i];
  return estimands;
}

}  // namespace thetahat::plan
