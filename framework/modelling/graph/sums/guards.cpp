#include "modelling/graph/sums/guards.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

/// Each guard may double the number of forms that are compiled.
constexpr std::size_t most_guards = 4;
/// A comparison with a constant this large is taken to guard against overflow.
constexpr double least_overflow_limit = 1e15;

void add_guards(Node condition, bool is_part, std::vector<Guard>& guards) {
  if (guards.size() == most_guards || !condition->is_logical ||
      std::ranges::count(guards, condition, &Guard::condition) > 0) {
    return;
  }
  if (!condition->is_vector()) {
    guards.push_back({condition, condition});
  } else if (is_part && !condition->has_parameters()) {
    guards.push_back({condition, reduce(Kind::greatest, condition)});
  } else if (condition->is(Operation::logical_and) && condition->has_parameters()) {
    for (const Node part : condition->inputs) add_guards(part, true, guards);
  }
}

}  // namespace

std::vector<Guard> find_guards(NodeSpan roots) {
  const auto is_costly = [](Node branch) {
    return branch->is_vector() && branch->has_parameters();
  };
  std::vector<Guard> guards;
  for (const Node node : reachable(roots)) {
    if (node->is(Operation::select) && is_costly(node->inputs[1]) && is_costly(node->inputs[2]))
      add_guards(node->inputs[0], false, guards);
  }
  return guards;
}

Nodes given_guards(NodeSpan roots, const std::vector<Guard>& guards, std::uint32_t outcomes) {
  return substitute(roots, [&](Node node) {
    const auto guard = std::ranges::find(guards, node, &Guard::condition);
    if (guard == guards.end()) return Node();
    const bool holds = (outcomes >> (guard - guards.begin()) & 1U) != 0;
    return holds && !guard->is_single() ? Node() : node->graph->constant(holds ? 1 : 0);
  });
}

Nodes find_overflow_guards(NodeSpan roots) {
  Nodes found = reachable(roots);
  std::erase_if(found, [](Node node) {
    if (!node->is(Operation::less) || !node->is_vector() || !node->has_parameters()) return true;
    const Node limit = node->inputs[0];
    return !(limit->is_constant() && limit->number >= least_overflow_limit);
  });
  return found;
}

Nodes assuming_false(NodeSpan roots, NodeSpan conditions) {
  return substitute(roots, [&](Node node) {
    return std::ranges::count(conditions, node) > 0 ? node->graph->constant(0) : Node();
  });
}

}  // namespace thetahat::graph
