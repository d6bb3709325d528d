// The Cramér-Rao bound: the least variance of an unbiased estimate of a simulator's parameter.
#pragma once

#include <vector>

#include "study/plan/method_plan.hpp"

namespace thetahat::truth {

/// For each estimand whose truth is a value that the simulator reads, the diagonal entry of the
/// inverse information; NaN for the others. The unknowns are all such values that are not `known`,
/// and the data are the columns that the method reads, which must be drawn outright. All are NaN
/// if the simulator is not regular.
///
/// The information of identically distributed rows is summed or integrated. Any other is simulated,
/// to an error well below that of an MSE from this many `replications`.
std::vector<double> information_bounds(const plan::MethodPlan& method,
                                       const experiment::MethodEntry& entry,
                                       const scenario::ScenarioData& data,
                                       const loader::Registry& registry,
                                       std::uint64_t replications);

}  // namespace thetahat::truth
