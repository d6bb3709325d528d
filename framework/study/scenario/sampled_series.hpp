#pragma once

#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

/// For data with `sample`, which draws rows in a random order. Throws an InputError if `code`
/// depends on the order of the rows, other than within the clusters that are drawn whole.
void require_whole_series(NodeSpan code, const ScenarioData& data, const Location& where);

}  // namespace thetahat::scenario
