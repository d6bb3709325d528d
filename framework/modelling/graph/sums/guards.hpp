// Both branches of an `if` are computed for every row, which is wasteful where all rows take the
// same branch. A guard is one number that detects that case, so that a sum can be compiled without
// the other branch.
#pragma once

#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

struct Guard {
  Node condition;
  /// One number, which is 0 only if the condition is false on every row.
  Node test;

  /// Whether the condition is one number. A true test then settles the condition, whereas a
  /// condition by row may still be false on some rows.
  bool is_single() const { return condition == test; }
};

/// At most a few guards, for the conditions that choose among functions of the parameters by row.
std::vector<Guard> find_guards(NodeSpan roots);

/// `roots`, simplified for the case that test k is true exactly where bit k of `outcomes` is set.
Nodes given_guards(NodeSpan roots, const std::vector<Guard>& guards, std::uint32_t outcomes);

/// Conditions by row, such as |z| > 1e20, that only keep a formula from overflowing. Such a
/// condition depends on the parameters, so a sum is first computed speculatively, as if the
/// condition were false, and counts the rows where it is true.
Nodes find_overflow_guards(NodeSpan roots);

/// `roots`, simplified for the case that all the `conditions` are false.
Nodes assuming_false(NodeSpan roots, NodeSpan conditions);

}  // namespace thetahat::graph
