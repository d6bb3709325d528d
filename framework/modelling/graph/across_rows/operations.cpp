#include "modelling/graph/across_rows/operations.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {

Node across(Across operation, Extent extent, Nodes inputs) {
  Graph& graph = *inputs.at(0)->graph;
  for (Node& input : inputs) input = broadcast(input, extent);
  return graph.intern({.kind = Kind::across_rows,
                       .extent = extent,
                       .index = static_cast<std::uint32_t>(operation),
                       .inputs = std::move(inputs)});
}

Node take(Node x, Node numbers) { return across(Across::take, numbers->extent, {x, numbers}); }

Node group_by(Node is_present, NodeSpan keys) {
  Node groups = is_present;
  for (const Node key : keys) groups = across(Across::group, groups->extent, {groups, key});
  return groups;
}

Nodes keys_of(Node groups) {
  Nodes keys;
  for (; groups->is(Across::group); groups = groups->inputs[0]) keys.push_back(groups->inputs[1]);
  return keys;
}

bool is_group_aggregate(Node node) {
  return node->is(Across::sum) || node->is(Across::greatest) || node->is(Across::ranked);
}

bool is_within_groups(Node node) {
  return is_group_aggregate(node) || node->is(Across::rank) || node->is(Across::running_sum);
}

Node is_constant_within(Node x, Node groups) {
  return equal(within_groups(Across::greatest, x, groups),
               -within_groups(Across::greatest, -x, groups));
}

bool is_continuous_across(Node node) {
  return node->is(Across::take) || (is_within_groups(node) && !node->is(Across::rank));
}

/// An order statistic moves with the rows that equal it. The other operations are linear.
Node derivative_across(Node node, Node inner) {
  const Node x = node->inputs[0], other = node->inputs[1];
  if (node->is(Across::greatest) || node->is(Across::ranked)) {
    const Node chosen = equal(x, node);
    return within_groups(Across::sum, weigh(chosen, inner), other) /
           within_groups(Across::sum, chosen, other);
  }
  return across(static_cast<Across>(node->index), node->extent,
                {broadcast(inner, x->extent), other});
}

bool any_reads_other_rows(NodeSpan nodes) {
  return std::ranges::any_of(nodes, [](Node node) { return node->reads_other_rows; });
}

bool has_parameters_across_rows(NodeSpan roots) {
  return any_reads_other_rows(roots) && std::ranges::any_of(reachable(roots), [](Node node) {
           return node->kind == Kind::across_rows && node->has_parameters();
         });
}

}  // namespace thetahat::graph
