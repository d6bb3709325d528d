// `missing = "keep"`: a model and estimands for rows that miss some of their values.
#pragma once

#include <vector>

#include "modelling/graph/missing.hpp"
#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// Each statement, passed over in the rows that miss its outcome or an argument. Those that can
/// miss nothing stay as they are.
std::vector<Observation> passing_over_missing(std::vector<Observation> likelihood,
                                              const graph::MayMiss& may_miss);

/// Each node, but NaN where it is missing, as a comparison would otherwise be a plain 0.
Nodes with_missing_shown(NodeSpan nodes, const graph::MayMiss& may_miss);

}  // namespace thetahat::model
