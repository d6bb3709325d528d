#include "modelling/model/linear_predictors.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "modelling/graph/algebra.hpp"
#include "modelling/model/node_kinds.hpp"

namespace thetahat::model {
namespace {

using NodeSet = std::set<Node, graph::ById>;

/// The nodes that have a term of the form parameter * data.
NodeSet with_linear_terms(const Nodes& nodes) {
  NodeSet found;
  for (const Node node : nodes) {
    const auto has_term = [&](const auto& input) { return found.contains(input.first); };
    if (node->kind == graph::Kind::parameter ||
        std::ranges::any_of(linear_inputs(node), has_term)) {
      found.insert(node);
    }
  }
  return found;
}

/// Passes factors down from `root` to its parameters. What is not linear is added at the end.
Node as_linear(Node root, const NodeSet& has_terms) {
  std::map<Node, Nodes, graph::ById> factors{{root, {root->graph->constant(1)}}};
  graph::NodeData linear{.kind = graph::Kind::linear};
  Nodes terms;
  while (!factors.empty()) {
    const auto top = factors.extract(std::prev(factors.end()));
    const Node node = top.key();
    const Node factor = add_all(top.mapped());
    if (node->kind == graph::Kind::parameter) {
      linear.table.push_back(node->index);
      linear.inputs.push_back(factor);
    } else if (has_terms.contains(node)) {
      for (const auto& [input, own] : linear_inputs(node)) factors[input].push_back(factor * own);
    } else {
      terms.push_back(factor * node);
    }
  }
  if (std::ranges::none_of(linear.inputs, [](Node x) { return x->is_vector(); })) return {};
  terms.push_back(root->graph->intern(std::move(linear)));
  return add_all(terms);
}

}  // namespace

std::vector<std::pair<Node, Node>> linear_inputs(Node node) {
  if (node->kind != graph::Kind::elementwise || !node->has_parameters()) return {};
  const Node a = node->inputs.front();
  const Node b = node->inputs.back();
  const Node one = node->graph->constant(1);
  if (is_sum(node)) return {{a, one}, {b, node->is(numerics::Operation::add) ? one : -one}};
  if (node->is(numerics::Operation::negate)) return {{a, -one}};
  if (node->is(numerics::Operation::multiply) && !a->has_parameters()) return {{b, a}};
  if (node->is(numerics::Operation::multiply) && !b->has_parameters()) return {{a, b}};
  if (node->is(numerics::Operation::divide) && !b->has_parameters()) return {{a, 1 / b}};
  return {};
}

Nodes with_linear_nodes(NodeSpan roots) {
  const Nodes nodes = graph::reachable(roots);
  const NodeSet has_terms = with_linear_terms(nodes);
  NodeSet needed(roots.begin(), roots.end());
  std::map<Node, Node, graph::ById> found;
  for (const Node node : Nodes(nodes.rbegin(), nodes.rend())) {
    if (!needed.contains(node)) continue;
    const bool joins_terms = is_sum(node) && node->is_vector() &&
                             has_terms.contains(node->inputs[0]) &&
                             has_terms.contains(node->inputs[1]);
    if (const Node linear = joins_terms ? as_linear(node, has_terms) : Node()) {
      found.emplace(node, linear);
    } else {
      needed.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  return graph::substitute(
      roots, [&](Node node) { return found.contains(node) ? found.at(node) : Node(); });
}

Nodes without_linear_nodes(NodeSpan roots) {
  return graph::substitute(
      roots, [](Node node) { return node->kind == graph::Kind::parameter ? node : Node(); });
}

}  // namespace thetahat::model
