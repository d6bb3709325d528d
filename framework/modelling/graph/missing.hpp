// Missing values. A missing value is NaN, but not every NaN is missing, and a comparison with NaN
// is a plain 0. So where a node is missing is worked out from how the node is made.
#pragma once

#include <functional>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// The language's `missing`.
Node missing_value(Graph& graph);

/// True where `value` is NaN. It is never missing itself.
Node lacks_value(Node value);
/// Whether the node is the comparison within such a test.
inline bool is_test_for_value(Node node) {
  return node->is(Operation::equal) && node->inputs[0] == node->inputs[1];
}

/// Says whether the NaNs of a column are missing values.
using MayMiss = std::function<bool(Node column)>;

/// True where any of `roots` is computed from a missing value; none if that cannot be. An aggregate
/// of a column is missing if any row is.
Node where_missing(NodeSpan roots, const MayMiss& may_miss);

/// True in the rows that must go for none of `roots` to be missing; or none.
Node rows_missing(NodeSpan roots, const MayMiss& may_miss);

/// As `where_missing`, where aggregates are of rows that miss nothing.
Node missing_within_row(NodeSpan roots, const MayMiss& may_miss);

}  // namespace thetahat::graph
