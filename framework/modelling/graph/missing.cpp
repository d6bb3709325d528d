#include "modelling/graph/missing.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/numerics/special.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

/// A condition that never holds, and that no rewriting removes.
Node mark_of_missing(Graph& graph) { return equal(graph.length(per_row), -1); }

/// What a missing value does to an aggregate of its column.
enum class Aggregates { are_missing, lose_the_row, are_ignored };

class MissingFinder {
 public:
  MissingFinder(const MayMiss& may_miss, Aggregates aggregates)
      : may_miss_(may_miss), aggregates_(aggregates) {}

  Node in(NodeSpan roots) {
    if (roots.empty()) return {};
    const Node mark = mark_of_missing(*roots[0]->graph);
    for (const Node node : reachable(roots)) {
      if (const Node mask = node == mark ? node->graph->constant(1) : from_inputs(node))
        masks_[node->id] = mask;
    }
    for (const Node root : roots) all_ = either_if_any(all_, of(root));
    return all_ && !all_->is_constant(0) ? all_ : Node();
  }

 private:
  Node of(Node node) const { return masks_.contains(node->id) ? masks_.at(node->id) : Node(); }
  Node or_zero(Node node) const { return of(node) ? of(node) : node->graph->constant(0); }

  /// `is_missing(x) or x > 3` is true where x is missing; and likewise for `and`.
  Node unless_decided_by_test(Node node) const {
    const bool is_or = node->is(Operation::logical_or);
    for (std::size_t k = 0; k < 2 && (is_or || node->is(Operation::logical_and)); ++k) {
      const Node test = node->inputs[k];
      if (!of(test) && std::ranges::any_of(reachable({&test, 1}), is_test_for_value))
        return both(is_or ? negation(test) : test, of(node->inputs[1 - k]));
    }
    return {};
  }

  void lose_rows(Node mask) {
    if (aggregates_ == Aggregates::lose_the_row && mask->extent != all_rows)
      all_ = either_if_any(all_, mask);
  }

  /// A lag or a recursion is marked as missing where it is compiled.
  Node across_rows(Node node) {
    const Nodes& inputs = node->inputs;
    if (node->is(Across::group)) return either_if_any(of(inputs[0]), of(inputs[1]));
    if (!is_within_groups(node)) return {};
    Node own = of(inputs[0]);
    if (own) lose_rows(own);
    if (!own || aggregates_ != Aggregates::are_missing) return of(inputs[1]);
    own = within_groups(node->is(Across::running_sum) ? Across::running_sum : Across::sum, own,
                        inputs[1]);
    return either_if_any(of(inputs[1]), less(0, own));
  }

  Node from_inputs(Node node) {
    const Nodes& inputs = node->inputs;
    if (node->kind == Kind::column) return may_miss_(node) ? lacks_value(node) : Node();
    if (is_test_for_value(node) ||
        std::ranges::none_of(inputs, [&](Node x) { return bool(of(x)); }))
      return {};
    if (node->kind == Kind::across_rows) return across_rows(node);
    if (node->is(Operation::select))
      return either_if_any(of(inputs[0]),
                           select(inputs[0], or_zero(inputs[1]), or_zero(inputs[2])));
    if (node->is(Operation::weigh))
      return either_if_any(of(inputs[0]), select(inputs[0], or_zero(inputs[1]), 0));
    if (const Node decided = unless_decided_by_test(node)) return decided;
    Node any;
    for (const Node input : inputs) any = either_if_any(any, of(input));
    if (!is_reduction(node->kind) || !any->is_vector()) return any;
    if (aggregates_ == Aggregates::are_missing) return less(0, reduce(Kind::greatest, any));
    lose_rows(any);
    return {};
  }

  const MayMiss& may_miss_;
  Aggregates aggregates_;
  std::unordered_map<std::uint32_t, Node> masks_;
  Node all_;
};

}  // namespace

Node missing_value(Graph& graph) { return select(mark_of_missing(graph), 0, not_a_number); }

Node lacks_value(Node value) { return negation(equal(value, value)); }

Node where_missing(NodeSpan roots, const MayMiss& may_miss) {
  return MissingFinder(may_miss, Aggregates::are_missing).in(roots);
}

Node rows_missing(NodeSpan roots, const MayMiss& may_miss) {
  return MissingFinder(may_miss, Aggregates::lose_the_row).in(roots);
}

Node missing_within_row(NodeSpan roots, const MayMiss& may_miss) {
  return MissingFinder(may_miss, Aggregates::are_ignored).in(roots);
}

}  // namespace thetahat::graph
