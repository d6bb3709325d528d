// The operands of `not`, `and`, `or` and `if`. A status of 1 and 2 would be true in every row.
#pragma once

#include "base/errors/location.hpp"
#include "modelling/graph/evaluate/data_set.hpp"
#include "modelling/graph/graph.hpp"

namespace thetahat::scenario {

/// Throws an InputError at `code` if `condition` is a number other than 0 or 1 in a row of `data`.
void require_zero_or_one(Node condition, const Name& code, const graph::DataSet& data);

}  // namespace thetahat::scenario
