// Writes fits into a block.
#pragma once

#include <span>

#include "inference/fit/batch/batch_fit.hpp"
#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::runner {

/// All of the fit but its truths and losses. `plotted` is null unless it is to have plot data.
void record_fit(const plan::MethodPlan& plan, const fit::Fit& fit,
                const scenario::ScenarioData* plotted, store::Block& block, std::size_t place);
/// Likewise a batch's fits, from `first` up to `end`, as if all were regular.
void record_batch(const fit::Method& method, const fit::BatchFit& batch, store::Block& block,
                  std::size_t first, std::size_t end);

}  // namespace thetahat::runner
