#include "modelling/graph/derivatives.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <stdexcept>

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

bool is_leaf(Node node) {
  return node->kind == Kind::parameter || node->kind == Kind::linear || node->kind == Kind::gather;
}

Node unary_slope(Node value, Node a) {
  switch (value->operation) {
    case numerics::Operation::copy: return a->graph->constant(1);
    case numerics::Operation::negate: return a->graph->constant(-1);
    case numerics::Operation::exp: return value;
    case numerics::Operation::expm1: return exp(a);
    case numerics::Operation::log: return 1 / a;
    case numerics::Operation::log1p: return 1 / (1 + a);
    case numerics::Operation::log1pmx: return -a * (1 / (1 + a));
    case numerics::Operation::log10: return (1 / std::numbers::ln10) / a;
    case numerics::Operation::sqrt: return 0.5 / value;
    case numerics::Operation::abs: return less(0, a) - less(a, 0);
    case numerics::Operation::sin: return apply(numerics::Operation::cos, a);
    case numerics::Operation::cos: return -apply(numerics::Operation::sin, a);
    case numerics::Operation::tan: return 1 + value * value;
    case numerics::Operation::atan: return 1 / (1 + a * a);
    case numerics::Operation::tanh: return 4 * inv_logit(2 * a) * inv_logit(-(2 * a));
    case numerics::Operation::lgamma: return apply(numerics::Operation::digamma, a);
    case numerics::Operation::digamma: return apply(numerics::Operation::trigamma, a);
    case numerics::Operation::trigamma: return apply(numerics::Operation::tetragamma, a);
    case numerics::Operation::tetragamma:
      throw std::logic_error("tetragamma has no derivative here");
    default: return {};
  }
}

Node binary_slope(Node value, std::size_t input) {
  const Node a = value->inputs[0];
  const Node b = value->inputs[1];
  switch (value->operation) {
    case numerics::Operation::add: return a->graph->constant(1);
    case numerics::Operation::subtract: return a->graph->constant(input == 0 ? 1 : -1);
    case numerics::Operation::divide: return input == 0 ? 1 / b : -(value * (1 / b));
    case numerics::Operation::power:
      return input == 0 ? weigh(b, apply(numerics::Operation::power, a, b - 1))
                        : weigh(value, log(a));
    default: return input == 0 ? b : a;
  }
}

Node kernel_slope(Node node, std::uint32_t input) {
  if (node->kind == Kind::call) {
    return node->graph->intern({.kind = Kind::partial, .inputs = {node}, .table = {input}});
  }
  if (node->table.size() > 1) throw std::logic_error("a kernel has no third derivative");
  const auto [low, high] = std::minmax(input, node->table[0]);
  return node->graph->intern({.kind = Kind::partial, .inputs = node->inputs, .table = {high, low}});
}

/// The derivative of a node by one of its sources, or none where it is 0.
Node slope(Node node, std::uint32_t input) {
  const Node a = node->inputs[0];
  switch (node->kind) {
    case Kind::elementwise:
      return node->inputs.size() == 1 ? unary_slope(node, a) : binary_slope(node, input);
    case Kind::refined: return node->graph->constant(1);
    case Kind::inv_logit: return node * inv_logit(-a);
    case Kind::log_inv_logit: return inv_logit(-a);
    case Kind::log1mexp: return -exp(a - node);
    default: return kernel_slope(node, input);
  }
}

/// slope * change, where a zero that masks a row must also mask the other's infinity or NaN.
Node chain(Node node, std::uint32_t input, Node node_slope, Node change) {
  const bool slope_masks = node->is(numerics::Operation::absorb) || node->kind == Kind::log1mexp ||
                           (node->is(numerics::Operation::weigh) && input == 1);
  const bool change_masks =
      change->is(numerics::Operation::select) || change->is(numerics::Operation::weigh) ||
      change->is(numerics::Operation::absorb) || change->kind == Kind::lookup ||
      (change->is_vector() && !change->has_parameters());
  if (slope_masks) return change_masks ? absorb(node_slope, change) : weigh(node_slope, change);
  return change_masks ? weigh(change, node_slope) : node_slope * change;
}

/// Gathers terms by leaf, and adds those of each.
class PartialSums {
 public:
  void add(Node leaf, Node term) { terms_[leaf].push_back(term); }

  Partials result() const {
    Partials partials;
    for (const auto& [leaf, terms] : terms_) {
      const Node total = add_all(terms);
      if (!total->is_constant(0)) partials.push_back({leaf, total});
    }
    return partials;
  }

 private:
  std::map<Node, Nodes, ById> terms_;
};

}  // namespace

NodeSpan derivative_sources(Node node) {
  if (!node->has_parameters() || is_leaf(node) || node->is_logical) return {};
  if (node->kind == Kind::partial) return node->inputs[0]->inputs;
  if (is_alias(node->kind) || is_reduction(node->kind)) return NodeSpan(node->inputs).first(1);
  const bool chooses = node->kind == Kind::lookup || node->is(numerics::Operation::select);
  return NodeSpan(node->inputs).subspan(chooses ? 1 : 0);
}

const Partials& Differentiator::of(Node node) {
  Nodes pending{node};
  while (!pending.empty()) {
    const Node next = pending.back();
    const std::size_t waiting = pending.size();
    if (!known_.contains(next->id)) {
      for (const Node source : derivative_sources(next)) {
        if (!known_.contains(source->id)) pending.push_back(source);
      }
      if (pending.size() > waiting) continue;
      known_.emplace(next->id, from_inputs(next));
    }
    pending.pop_back();
  }
  return known_.at(node->id);
}

Partials Differentiator::by_parameter(Node node) {
  Graph& graph = *node->graph;
  PartialSums sums;
  for (const auto& [leaf, value] : of(node)) {
    if (leaf->kind == Kind::parameter) sums.add(leaf, value);
    for (std::size_t j = 0; j < leaf->table.size(); ++j) {
      const Node design = leaf->kind == Kind::linear
                              ? leaf->inputs[j]
                              : equal(leaf->inputs[0], static_cast<double>(j));
      sums.add(graph.parameter(leaf->table[j]), weigh(design, value));
    }
  }
  return sums.result();
}

Partials Differentiator::from_inputs(Node node) {
  if (is_leaf(node)) return {{node, node->graph->constant(1)}};
  const NodeSpan inputs = derivative_sources(node);
  if (inputs.empty()) return {};
  if (is_reduction(node->kind)) return of_reduction(node);
  if (node->kind == Kind::lookup || node->is(numerics::Operation::select) ||
      node->is(numerics::Operation::min) || node->is(numerics::Operation::max)) {
    return of_choice(node);
  }
  PartialSums sums;
  const bool is_square = node->is(numerics::Operation::multiply) && inputs[0] == inputs[1];
  for (std::uint32_t input = 0; input < (is_square ? 1 : inputs.size()); ++input) {
    const Partials& changes = known_.at(inputs[input]->id);
    const Node node_slope = changes.empty() ? Node() : slope(node, input);
    if (!node_slope) continue;
    for (const auto& [leaf, change] : changes) {
      sums.add(leaf, chain(node, input, node_slope, is_square ? 2 * change : change));
    }
  }
  return sums.result();
}

/// The derivative of a choice is the same choice among the derivatives.
Partials Differentiator::of_choice(Node node) {
  const NodeSpan options = derivative_sources(node);
  std::map<Node, Nodes, ById> changes;
  for (std::size_t k = 0; k < options.size(); ++k) {
    for (const auto& [leaf, change] : known_.at(options[k]->id)) {
      changes.try_emplace(leaf, options.size(), node->graph->constant(0)).first->second[k] = change;
    }
  }
  const Node chooser = node->is(numerics::Operation::min)   ? less(options[0], options[1])
                       : node->is(numerics::Operation::max) ? less(options[1], options[0])
                                                            : node->inputs[0];
  Partials partials;
  for (const auto& [leaf, change] : changes) {
    partials.push_back({leaf, node->kind == Kind::lookup ? pick(change, chooser)
                                                         : select(chooser, change[0], change[1])});
  }
  return partials;
}

/// An order statistic moves with the rows that equal it.
Partials Differentiator::of_reduction(Node node) {
  const Node vector = node->inputs[0];
  Partials partials = by_parameter(vector);
  for (auto& [leaf, change] : partials) {
    if (node->kind == Kind::sum || node->kind == Kind::mean) {
      change = reduce(node->kind, broadcast(change, vector->extent));
    } else {
      const Node chosen = equal(vector, node);
      change = reduce(Kind::sum, weigh(chosen, change)) / reduce(Kind::sum, chosen);
    }
  }
  return partials;
}

}  // namespace thetahat::graph
