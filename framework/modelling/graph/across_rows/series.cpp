#include "modelling/graph/across_rows/series.hpp"

#include <algorithm>

#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

/// The row numbers after so many steps along `previous`, by repeated squaring.
Node steps_back(Node previous, std::size_t steps) {
  if (steps == 1) return previous;
  const Node half = steps_back(previous, steps / 2);
  return steps % 2 == 0 ? take(half, half) : take(previous, take(half, half));
}

}  // namespace

Node Series::widened(Node x) const {
  return broadcast(extent() == all_rows ? in_all_rows(x) : x, extent());
}

Node Series::gaps_in(NodeSpan columns) const {
  const Node gaps = extent() == all_rows ? missing_within_row(columns, may_miss_)
                                         : where_missing(columns, may_miss_);
  return gaps ? broadcast(gaps, extent()) : gaps;
}

/// A function of parameters and data is that function of the earlier row's data. So it stays a
/// function within one row, and a linear predictor stays linear.
Node Series::in_rows(Node x, Node row_numbers) const {
  const auto taken = [&](Node node) { return in_fitted_rows(take(widened(node), row_numbers)); };
  if (x->has_unknowns || (x->is_vector() && !x->has_parameters())) return taken(x);
  return substitute({&x, 1}, [&](Node node) {
    if (node->extent != per_row) return node;
    return node->has_parameters() && node->kind != Kind::across_rows ? Node() : taken(node);
  })[0];
}

Node Series::lag(Node x, std::size_t steps, Node first, NodeSpan keys, Node further_gaps) const {
  Graph& graph = *x->graph;
  Nodes wide_keys;
  for (const Node key : keys) wide_keys.push_back(widened(key));
  const Node gaps = either_if_any(gaps_in(Nodes{widened(x)}), further_gaps);
  const Node previous =
      across(Across::previous, extent(),
             {group_by(is_present_, wide_keys), first && gaps ? gaps : graph.constant(0)});
  const Node numbers = steps_back(previous, steps);
  const Node has_lag =
      both_if_any(less(0, numbers), gaps && !first ? negation(take(gaps, numbers)) : Node());
  const Node value =
      select(in_fitted_rows(has_lag), in_rows(x, numbers), first ? first : missing_value(graph));
  const Node lacks_key = gaps_in(wide_keys);
  return lacks_key ? select(in_fitted_rows(lacks_key), missing_value(graph), value) : value;
}

Node Series::position() const {
  return in_fitted_rows(within_groups(Across::running_sum, is_present_, is_present_)) - 1;
}

Nodes ordered_groups(NodeSpan roots) {
  Nodes found;
  for (const Node node : any_reads_other_rows(roots) ? reachable(roots) : Nodes()) {
    if (node->is(Across::previous)) found.push_back(node->inputs[0]);
    if (node->is(Across::running_sum) && node->extent == per_row) found.push_back(node->inputs[1]);
  }
  std::ranges::sort(found, ById());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (Node& groups : found) groups = in_fitted_rows(groups);
  return found;
}

}  // namespace thetahat::graph
