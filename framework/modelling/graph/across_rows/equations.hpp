// Columns that are defined by one another's earlier rows, and their solution as recursions.
#pragma once

#include <map>
#include <optional>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// A column that differs from all others, and stands for one that is defined later.
Node new_unknown(Graph& graph, Extent extent, bool has_parameters);

struct Equation {
  Node unknown, value;
};

using Solution = std::map<Node, Node, ById>;

/// What to substitute for the unknowns, and for the expressions of them whose earlier rows the
/// values take. Nothing if an unknown depends on itself within a row, or on an aggregate of one.
std::optional<Solution> solve(std::vector<Equation> equations);

/// `roots` with the substitutes in place.
Nodes substitute(NodeSpan roots, const Solution& substitutes);

}  // namespace thetahat::graph
