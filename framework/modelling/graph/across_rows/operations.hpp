// The nodes that give a row a value from other rows: see `Across`.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// Single numbers among the inputs stand for columns of copies.
Node across(Across operation, Extent extent, Nodes inputs);

/// `x` in the rows with these numbers, and 0 for no row. `x` is a vector.
Node take(Node x, Node numbers);

/// The rows for which `is_present` holds, in groups that have equal `keys`.
Node group_by(Node is_present, NodeSpan keys);
/// The keys that `group_by` was given.
Nodes keys_of(Node groups);

inline Node within_groups(Across operation, Node x, Node groups) {
  return across(operation, groups->extent, {x, groups});
}
/// Whether a node is a function of inputs[0] within the groups inputs[1].
bool is_within_groups(Node node);
/// Whether it is also the same for all rows of a group.
bool is_group_aggregate(Node node);
/// True in the groups in which `x` has one value.
Node is_constant_within(Node x, Node groups);

/// For a node of Kind::across_rows that is no recursion: whether it has a derivative by inputs[0].
bool is_continuous_across(Node node);
/// That node's derivative, given the derivative of inputs[0].
Node derivative_across(Node node, Node inner);

bool any_reads_other_rows(NodeSpan nodes);
/// Whether a parameter moves a value that one row takes from another.
bool has_parameters_across_rows(NodeSpan roots);

}  // namespace thetahat::graph
