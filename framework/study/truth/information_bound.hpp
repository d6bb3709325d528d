// The Cramér-Rao bound: the least variance of an unbiased estimate of a simulator's parameter. The
// bound is the diagonal of the inverse Fisher information (Rao 1945; Cramér 1946).
#pragma once

#include <vector>

#include "study/scenario/method_context.hpp"
#include "study/truth/truths.hpp"

namespace thetahat::truth {

/// The bound for each estimand whose truth is a value that the simulator reads; NaN for the other
/// estimands. The unknowns are all values that the simulator reads and the method does not list as
/// `known`. The data are the `slots` that the method fits, on its `kept` rows. Every bound is NaN
/// if the simulator is not regular, if a fitted slot is not drawn directly with `~`, or if rows are
/// dropped or weighted.
///
/// The information of identically distributed rows is summed or integrated. Other information is
/// simulated, to an error well below that of an MSE from the experiment's replications.
std::vector<double> information_bounds(const scenario::MethodContext& method,
                                       const std::vector<model::Estimand>& estimands,
                                       const std::vector<Truth>& truths,
                                       const scenario::Slots& slots, const RowList& kept);

}  // namespace thetahat::truth
