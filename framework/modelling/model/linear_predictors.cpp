#include "modelling/model/linear_predictors.hpp"

#include <algorithm>
#include <cmath>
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

/// A column that is `multiplier` where `place` has the value `level`, and 0 elsewhere.
struct Indicator {
  Node place, multiplier;
  double level = 0;
};

/// Each way to read a column as an indicator.
std::vector<Indicator> readings_of(Node column, int depth = 0) {
  constexpr int most_factors = 4;
  std::vector<Indicator> readings;
  const bool is_product = column->is(numerics::Operation::multiply) && depth < most_factors;
  if (!is_product && !column->is(numerics::Operation::equal)) return readings;
  for (const std::size_t side : {0, 1}) {
    const Node own = column->inputs[side], other = column->inputs[1 - side];
    if (is_product) {
      for (const Indicator& reading : readings_of(own, depth + 1))
        readings.push_back({reading.place, reading.multiplier * other, reading.level});
    } else if (own->is_vector() && other->is_constant() &&
               other->number == std::floor(other->number)) {
      readings.push_back({own, own->graph->constant(1), other->number});
    }
  }
  return readings;
}

/// Moves the columns of each large factor out of `linear`. A row reads only one of their
/// coefficients, so they become a term that picks it, whose cost does not grow with the levels.
void pick_large_factors(graph::NodeData& linear, Nodes& terms) {
  constexpr std::size_t fewest_picked_levels = 32;
  if (linear.inputs.size() < fewest_picked_levels) return;
  Graph& graph = *linear.inputs[0]->graph;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::map<double, std::size_t>> factors;
  for (std::size_t j = 0; j < linear.inputs.size(); ++j) {
    for (const auto& [place, multiplier, level] : readings_of(linear.inputs[j]))
      factors[{place->id, multiplier->id}][level] = j;
  }
  std::vector<bool> is_picked(linear.inputs.size());
  for (auto& [ids, columns] : factors) {
    std::erase_if(columns, [&](const auto& column) { return is_picked[column.second]; });
    if (columns.size() < fewest_picked_levels) continue;
    const double first = columns.begin()->first, last = columns.rbegin()->first;
    if (last - first + 1 != static_cast<double>(columns.size())) continue;
    Nodes coefficients;
    for (const auto& [level, j] : columns) {
      coefficients.push_back(graph.parameter(linear.table[j]));
      is_picked[j] = true;
    }
    const Node place = graph.node(ids.first);
    const Node is_among =
        both(both(at_most(first, place), at_most(place, last)), equal(place, floor(place)));
    terms.push_back((graph.node(ids.second) * is_among) *
                    pick(coefficients, select(is_among, place - first, 0)));
  }
  graph::NodeData rest{.kind = graph::Kind::linear};
  for (std::size_t j = 0; j < is_picked.size(); ++j) {
    if (is_picked[j]) continue;
    rest.table.push_back(linear.table[j]);
    rest.inputs.push_back(linear.inputs[j]);
  }
  linear = std::move(rest);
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
  const auto has_column = [&] {
    return std::ranges::any_of(linear.inputs, [](Node x) { return x->is_vector(); });
  };
  if (!has_column()) return {};
  pick_large_factors(linear, terms);
  if (has_column()) {
    terms.push_back(root->graph->intern(std::move(linear)));
  } else {
    for (std::size_t j = 0; j < linear.table.size(); ++j)
      terms.push_back(linear.inputs[j] * root->graph->parameter(linear.table[j]));
  }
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
