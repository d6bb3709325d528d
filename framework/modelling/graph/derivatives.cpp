#include "modelling/graph/derivatives.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <stdexcept>

#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/across_rows/recursion.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

/// A step is this part of its argument, or of `least_argument`.
constexpr double difference_step = 5e-4, least_argument = 1e-2;

/// The five-point rule. Laplace's approximation needs third derivatives, and a kernel has only two.
template <class Function>
Node difference_quotient(Node x, Function function) {
  const Node step = frozen(difference_step * larger(abs(x), least_argument));
  const Node near = function(x + step) - function(x - step);
  const Node far = function(x + 2 * step) - function(x - 2 * step);
  return (8 * near - far) / (12 * step);
}

/// The derivative of an elementwise node by its operand `input`, or none where that is 0.
Node operation_derivative(Node value, std::size_t input) {
  const Node a = value->inputs.front();
  const Node b = value->inputs.back();
  switch (value->operation) {
    case Operation::copy: return a->graph->constant(1);
    case Operation::negate: return a->graph->constant(-1);
    case Operation::exp: return value;
    case Operation::expm1: return exp(a);
    case Operation::log: return 1 / a;
    case Operation::log1p: return 1 / (1 + a);
    case Operation::log1pmx: return -a * (1 / (1 + a));
    case Operation::log10: return (1 / std::numbers::ln10) / a;
    case Operation::sqrt: return 0.5 / value;
    case Operation::abs: return less(0, a) - less(a, 0);
    case Operation::sin: return apply(Operation::cos, a);
    case Operation::cos: return -apply(Operation::sin, a);
    case Operation::tan: return 1 + value * value;
    case Operation::atan: return 1 / (1 + a * a);
    case Operation::tanh: return 4 * inv_logit(2 * a) * inv_logit(-(2 * a));
    case Operation::lgamma: return apply(Operation::digamma, a);
    case Operation::digamma: return apply(Operation::trigamma, a);
    case Operation::trigamma: return apply(Operation::tetragamma, a);
    case Operation::tetragamma:
      return difference_quotient(a, [](Node x) { return apply(Operation::tetragamma, x); });
    case Operation::add: return a->graph->constant(1);
    case Operation::subtract: return a->graph->constant(input == 0 ? 1 : -1);
    case Operation::divide: return input == 0 ? 1 / b : -(value * (1 / b));
    case Operation::power:
      return input == 0 ? weigh(b, apply(Operation::power, a, b - 1)) : weigh(value, log(a));
    case Operation::multiply:
    case Operation::weigh:
    case Operation::absorb: return input == 0 ? b : a;
    // Step functions.
    case Operation::floor:
    case Operation::ceil:
    case Operation::round:
    case Operation::logical_not:
    case Operation::equal:
    case Operation::less:
    case Operation::less_equal:
    case Operation::logical_and:
    case Operation::logical_or: return {};
    case Operation::min:
    case Operation::max:
    case Operation::select: break;
  }
  throw std::logic_error("a choice is differentiated by of_choice");
}

Node kernel_derivative(Node node, std::uint32_t input) {
  if (node->kind == Kind::call) {
    return node->graph->intern({.kind = Kind::partial, .inputs = {node}, .table = {input}});
  }
  if (node->table.size() > 1) {
    return difference_quotient(node->inputs[0]->inputs[input], [&](Node moved) {
      NodeData call = *node->inputs[0];
      call.inputs[input] = moved;
      return node->graph->intern(
          {.kind = Kind::partial, .inputs = {node->graph->intern(call)}, .table = node->table});
    });
  }
  const auto [low, high] = std::minmax(input, node->table[0]);
  return node->graph->intern({.kind = Kind::partial, .inputs = node->inputs, .table = {high, low}});
}

/// The derivative of a node by one of its sources, or none where it is 0.
Node local_derivative(Node node, std::uint32_t input) {
  const Node a = node->inputs[0];
  switch (node->kind) {
    case Kind::elementwise: return operation_derivative(node, input);
    case Kind::call:
    case Kind::partial: return kernel_derivative(node, input);
    case Kind::log_tail:
    case Kind::refined: return node->graph->constant(1);
    case Kind::inv_logit: return node * inv_logit(-a);
    case Kind::log_inv_logit: return inv_logit(-a);
    case Kind::log1mexp: return -exp(a - node);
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
    case Kind::lookup:
    case Kind::sum:
    case Kind::mean:
    case Kind::least:
    case Kind::greatest:
    case Kind::ranked:
    case Kind::across_rows: break;
  }
  throw std::logic_error("a node of this kind is not differentiated by the chain rule");
}

/// The chain rule's outer * inner. A zero in one factor that masks a row must also mask an infinity
/// or NaN in the other.
Node chain(Node node, std::uint32_t input, Node outer, Node inner) {
  const bool outer_masks = node->is(Operation::absorb) || node->kind == Kind::log1mexp ||
                           (node->is(Operation::weigh) && input == 1);
  const bool inner_masks = inner->is(Operation::select) || inner->is(Operation::weigh) ||
                           inner->is(Operation::absorb) || inner->kind == Kind::lookup ||
                           (inner->is_vector() && !inner->has_parameters());
  if (outer_masks) return inner_masks ? absorb(outer, inner) : weigh(outer, inner);
  return inner_masks ? weigh(inner, outer) : outer * inner;
}

/// Adds up terms separately for each leaf.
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
  if (!node->has_parameters() || is_leaf(node->kind) || node->is_logical) return {};
  if (node->kind == Kind::partial) return node->inputs[0]->inputs;
  if (is_recursion(node)) return node->inputs;
  if (node->kind == Kind::across_rows)
    return NodeSpan(node->inputs).first(is_continuous_across(node) ? 1 : 0);
  if (is_alias(node->kind) || is_reduction(node->kind)) return NodeSpan(node->inputs).first(1);
  const bool chooses = node->kind == Kind::lookup || node->is(Operation::select);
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
  if (is_leaf(node->kind)) return {{node, node->graph->constant(1)}};
  const NodeSpan inputs = derivative_sources(node);
  if (inputs.empty()) return {};
  if (is_reduction(node->kind)) return of_reduction(node);
  if (is_recursion(node)) return of_recursion(node);
  if (node->kind == Kind::across_rows) {
    Partials partials = by_parameter(inputs[0]);
    for (Partial& partial : partials) partial.value = derivative_across(node, partial.value);
    return partials;
  }
  if (node->kind == Kind::lookup || node->is(Operation::select) || node->is(Operation::min) ||
      node->is(Operation::max)) {
    return of_choice(node);
  }
  PartialSums sums;
  const bool is_square = node->is(Operation::multiply) && inputs[0] == inputs[1];
  for (std::uint32_t input = 0; input < (is_square ? 1 : inputs.size()); ++input) {
    const Partials& inners = known_.at(inputs[input]->id);
    const Node outer = inners.empty() ? Node() : local_derivative(node, input);
    if (!outer) continue;
    for (const auto& [leaf, inner] : inners) {
      sums.add(leaf, chain(node, input, outer, is_square ? 2 * inner : inner));
    }
  }
  return sums.result();
}

/// The derivative of a choice is the same choice among the derivatives.
Partials Differentiator::of_choice(Node node) {
  const NodeSpan options = derivative_sources(node);
  std::map<Node, Nodes, ById> inners;
  for (std::size_t k = 0; k < options.size(); ++k) {
    for (const auto& [leaf, inner] : known_.at(options[k]->id)) {
      inners.try_emplace(leaf, options.size(), node->graph->constant(0)).first->second[k] = inner;
    }
  }
  const Node chooser = node->is(Operation::min)   ? less(options[0], options[1])
                       : node->is(Operation::max) ? less(options[1], options[0])
                                                  : node->inputs[0];
  Partials partials;
  for (const auto& [leaf, inner] : inners) {
    partials.push_back({leaf, node->kind == Kind::lookup ? pick(inner, chooser)
                                                         : select(chooser, inner[0], inner[1])});
  }
  return partials;
}

/// An order statistic moves with the rows that equal it.
Partials Differentiator::of_reduction(Node node) {
  const Node vector = node->inputs[0];
  Partials partials = by_parameter(vector);
  for (auto& [leaf, inner] : partials) {
    if (node->kind == Kind::sum || node->kind == Kind::mean) {
      inner = reduce(node->kind, broadcast(inner, vector->extent));
    } else {
      const Node chosen = equal(vector, node);
      inner = reduce(Kind::sum, weigh(chosen, inner)) / reduce(Kind::sum, chosen);
    }
  }
  return partials;
}

Partials Differentiator::of_recursion(Node node) {
  std::map<Node, Nodes, ById> inners;
  for (std::size_t k = 0; k < node->inputs.size(); ++k) {
    for (const auto& [parameter, inner] : by_parameter(node->inputs[k]))
      inners.try_emplace(parameter, node->inputs.size()).first->second[k] = inner;
  }
  Partials partials;
  for (const auto& [parameter, inner] : inners)
    partials.push_back({parameter, derivative_of_recursion(node, inner)});
  return partials;
}

}  // namespace thetahat::graph
