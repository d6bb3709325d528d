// A slot is the index, in a graph::DataSet, of one column or of one number that `draw` makes. The
// columns of the source's table have the first slots, and what is simulated has the rest.
#pragma once

#include <cstddef>
#include <set>

#include "modelling/graph/graph.hpp"

namespace thetahat::scenario {

using Slots = std::set<std::size_t>;

/// The slots that `nodes` read, directly or through their inputs.
Slots slots_in(NodeSpan nodes);

}  // namespace thetahat::scenario
