// The plot data of a method that predicts without a likelihood: a kernel density, neighbours, or a
// decision that minimises a loss.
#pragma once

#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::plot_data {

/// It attaches nothing for any other method.
void attach_learned_plot_data(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                              const fit::Fit& fit, store::Attachments& attachments);

}  // namespace thetahat::plot_data
