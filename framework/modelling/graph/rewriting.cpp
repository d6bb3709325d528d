// The two operations of algebra.hpp that build whole expressions again: pick and substitute.
#include <algorithm>
#include <cmath>

#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/node_map.hpp"

namespace thetahat::graph {
namespace {

/// A node like `node`, on other inputs.
Node with_inputs(Node node, Nodes inputs) {
  switch (node->kind) {
    case Kind::elementwise:
      return node->is(Operation::copy) ? broadcast(inputs[0], node->extent)
                                       : apply(node->operation, NodeSpan(inputs));
    case Kind::lookup: return pick(NodeSpan(inputs).subspan(1), inputs[0]);
    case Kind::call: return call(node->kernel, std::move(inputs), scalar, node->index);
    case Kind::refined: return refined(inputs[0], inputs[1]);
    case Kind::inv_logit: return inv_logit(inputs[0]);
    case Kind::log_inv_logit: return log_inv_logit(inputs[0]);
    case Kind::log1mexp: return log1mexp(inputs[0]);
    case Kind::log_tail: return log_tail(inputs[0], inputs[2]);
    case Kind::sum:
    case Kind::mean:
    case Kind::least:
    case Kind::greatest:
    case Kind::ranked: inputs[0] = broadcast(inputs[0], node->inputs[0]->extent); break;
    case Kind::across_rows:
      for (std::size_t k = 0; k < inputs.size(); ++k)
        inputs[k] = broadcast(inputs[k], node->inputs[k]->extent);
      break;
    case Kind::constant:
    case Kind::drawn:
    case Kind::column:
    case Kind::row_count:
    case Kind::counter:
    case Kind::uniform:
    case Kind::normal:
    case Kind::parameter:
    case Kind::linear:
    case Kind::gather:
    case Kind::partial: break;
  }
  NodeData data = *node;
  data.inputs = std::move(inputs);
  return node->graph->intern(std::move(data));
}

template <class Predicate>
bool all_are(NodeSpan nodes, Predicate predicate) {
  return std::ranges::all_of(nodes, predicate);
}

Node gather(std::vector<std::uint32_t> table, Node index) {
  return index->graph->intern({.kind = Kind::gather, .inputs = {index}, .table = std::move(table)});
}

/// Parameters, or parameters that one index has picked already, make one table.
Node pick_parameters(NodeSpan elements, Node index) {
  const Node first = elements[0];
  std::vector<std::uint32_t> table;
  if (all_are(elements, [](Node element) { return element->kind == Kind::parameter; })) {
    for (const Node element : elements) table.push_back(element->index);
    return gather(std::move(table), index);
  }
  if (!all_are(elements, [first](Node element) {
        return element->kind == Kind::gather && element->inputs == first->inputs &&
               element->table.size() == first->table.size();
      })) {
    return {};
  }
  for (const Node element : elements) {
    table.insert(table.end(), element->table.begin(), element->table.end());
  }
  return gather(std::move(table),
                index * static_cast<double>(first->table.size()) + first->inputs[0]);
}

/// Many parameters and a few other elements, as coefficients are beside a centred intercept, or
/// none. In a lookup each parameter would be a leaf, and each pair of them a second derivative.
Node pick_mostly_parameters(NodeSpan elements, Node index) {
  constexpr std::size_t fewest_elements = 32, most_others = 4;
  const auto is_parameter = [](Node element) { return element->kind == Kind::parameter; };
  if (elements.size() < fewest_elements ||
      std::ranges::count_if(elements, is_parameter) + most_others < elements.size())
    return {};
  const std::uint32_t stand_in = (*std::ranges::find_if(elements, is_parameter))->index;
  std::vector<std::uint32_t> table;
  for (const Node element : elements)
    table.push_back(is_parameter(element) ? element->index : stand_in);
  Node picked = gather(std::move(table), index);
  for (std::size_t k = 0; k < elements.size(); ++k) {
    if (!is_parameter(elements[k]))
      picked = select(equal(index, static_cast<double>(k)), elements[k], picked);
  }
  return picked;
}

/// `budget` bounds the work on deep expressions that share their parts.
Node pick_within(NodeSpan elements, Node index, int& budget);

/// Where every element is f(a, b): f(picked a, picked b), so that f is applied once. Otherwise
/// none.
Node pick_inputs(NodeSpan elements, Node index, int& budget) {
  const Node first = elements[0];
  const bool alike = all_are(elements, [first](Node element) {
    return element->kind == first->kind && element->operation == first->operation &&
           !element->is_vector();
  });
  const bool is_link = first->kind == Kind::inv_logit;
  if (!alike || (first->kind != Kind::elementwise && !is_link) || --budget < 0) return {};

  std::vector<Nodes> choices(is_link ? 1 : first->inputs.size());
  for (const Node element : elements) {
    Nodes inputs = element->inputs;
    // Commuting operands are in order of age, which need not be the same in each element.
    const bool commutes = element->is(Operation::add) || element->is(Operation::multiply);
    if (commutes && (inputs[0] == first->inputs[1] || inputs[1] == first->inputs[0])) {
      std::swap(inputs[0], inputs[1]);
    }
    for (std::size_t i = 0; i < choices.size(); ++i) choices[i].push_back(inputs[i]);
  }
  Nodes picked;
  for (const Nodes& choice : choices) picked.push_back(pick_within(choice, index, budget));
  return with_inputs(first, std::move(picked));
}

Node pick_within(NodeSpan elements, Node index, int& budget) {
  if (all_are(elements, [&](Node element) { return element == elements[0]; })) return elements[0];
  if (elements[0]->has_parameters() && index->is_vector() && !index->has_parameters()) {
    if (const Node picked = pick_parameters(elements, index)) return picked;
    if (const Node picked = pick_mostly_parameters(elements, index)) return picked;
    if (const Node picked = pick_inputs(elements, index, budget)) return picked;
  }
  Nodes inputs{index};
  inputs.insert(inputs.end(), elements.begin(), elements.end());
  return index->graph->intern({.kind = Kind::lookup, .inputs = std::move(inputs)});
}

/// A linear or gather node names its parameters in a table, so the node is written out in full if a
/// parameter is replaced.
Node with_parameters(Node node, const Nodes& inputs, const std::function<Node(Node)>& replacement) {
  Nodes parameters;
  bool changed = false;
  for (const std::uint32_t index : node->table) {
    const Node parameter = node->graph->parameter(index);
    const Node replaced = replacement(parameter);
    changed = changed || replaced;
    parameters.push_back(replaced ? replaced : parameter);
  }
  if (node->kind == Kind::gather && (changed || inputs != node->inputs))
    return pick(parameters, inputs[0]);
  if (!changed) return with_inputs(node, inputs);
  for (std::size_t j = 0; j < inputs.size(); ++j) parameters[j] = parameters[j] * inputs[j];
  return add_all(parameters);
}

}  // namespace

Node pick(NodeSpan elements, Node index) {
  if (index->is_constant()) {
    const double place = index->number;
    const bool exists = place >= 0 && place < std::ssize(elements) && place == std::floor(place);
    return exists ? elements[static_cast<std::size_t>(place)]
                  : index->graph->constant(not_a_number);
  }
  int budget = 200;
  return pick_within(elements, index, budget);
}

Nodes substitute(NodeSpan roots, const std::function<Node(Node)>& replacement) {
  NodeMap<Node> rebuilt;
  for (const Node node : reachable(roots)) {
    Nodes inputs;
    for (const Node input : node->inputs) inputs.push_back(rebuilt.at(input));
    if (node->kind == Kind::partial && inputs[0]->kind != Kind::call) {
      // The partial's call has been folded to a number, which has no derivatives.
      NodeData call = *node->inputs[0];
      for (Node& input : call.inputs) input = rebuilt.at(input);
      inputs[0] = node->graph->intern(std::move(call));
    }
    Node result = replacement(node);
    if (!result && (node->kind == Kind::linear || node->kind == Kind::gather)) {
      result = with_parameters(node, inputs, replacement);
    }
    if (!result) result = inputs == node->inputs ? node : with_inputs(node, std::move(inputs));
    rebuilt.set(node, result);
  }
  Nodes results;
  for (const Node root : roots) results.push_back(rebuilt.at(root));
  return results;
}

}  // namespace thetahat::graph
