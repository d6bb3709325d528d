#include "modelling/graph/sums/wide_logarithm.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

constexpr std::size_t fewest_wide_parameters = 14;

Node replaced(Node root, Node old, Node replacement) {
  return substitute({&root, 1}, [&](Node node) { return node == old ? replacement : Node(); })[0];
}

/// The derivative of `root` by one of its parts, for which a parameter stands in.
Node derivative_by_part(Node root, Node part, Differentiator& differentiator) {
  const Node stand_in = root->graph->parameter(UINT32_MAX);
  for (const auto& [leaf, value] : differentiator.of(replaced(root, part, stand_in))) {
    if (leaf == stand_in) return replaced(value, stand_in, part);
  }
  return {};
}

}  // namespace

std::optional<WideLogarithm> find_wide_logarithm(Node summand, Node weights,
                                                 Differentiator& differentiator) {
  if (summand->reads_other_rows || differentiator.of(summand).size() < fewest_wide_parameters)
    return std::nullopt;
  const Nodes nodes = reachable({&summand, 1});
  if (std::ranges::any_of(nodes,
                          [](Node x) { return is_reduction(x->kind) && x->has_parameters(); }))
    return std::nullopt;
  for (const Node node : nodes) {
    if (!node->is(Operation::log) || !node->is_vector() || !node->inputs[0]->is(Operation::add))
      continue;
    const Partials& partials = differentiator.of(node);
    const auto is_single = [](const Partial& partial) {
      return partial.leaf->kind == Kind::parameter;
    };
    if (partials.size() < fewest_wide_parameters || !std::ranges::all_of(partials, is_single))
      continue;
    const Node slope = derivative_by_part(summand, node, differentiator);
    if (!slope) continue;
    const Node sum = node->inputs[0], counts = weights ? weigh(weights, slope) : slope;
    NodeData gradient{.kind = Kind::linear};
    for (const auto& [leaf, value] : partials) {
      gradient.table.push_back(leaf->index);
      gradient.inputs.push_back(broadcast(select(counts, value, 0), node->extent));
    }
    return WideLogarithm{replaced(summand, node, refined(sum * frozen(1 / sum), node)), -slope,
                         summand->graph->intern(std::move(gradient))};
  }
  return std::nullopt;
}

}  // namespace thetahat::graph
