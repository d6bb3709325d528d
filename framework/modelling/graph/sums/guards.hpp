// Both branches of an `if` are computed for every row, which is wasteful where all rows take the
// same one. A guard is one number that shows this, so that a sum can be compiled without the other.
#pragma once

#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

struct Guard {
  Node condition;
  /// One number. If it is 0, the condition is false on every row.
  Node test;

  /// Otherwise a single condition is true, and one by row is still open.
  bool is_single() const { return condition == test; }
};

/// At most a few, for the conditions that choose among functions of the parameters by row.
std::vector<Guard> find_guards(NodeSpan roots);

/// `roots`, given that just those tests are true whose bits are set in `outcomes`.
Nodes given_guards(NodeSpan roots, const std::vector<Guard>& guards, std::uint32_t outcomes);

/// Conditions by row, such as |z| > 1e20, that only keep a formula from overflowing. They depend on
/// the parameters, so a sum is first tried without them and checks as it goes.
Nodes find_emergencies(NodeSpan roots);

/// `roots`, if none of those conditions holds.
Nodes barring(NodeSpan roots, NodeSpan emergencies);

}  // namespace thetahat::graph
