// Computes what the plots of one fit show: see store/plot_data.hpp.
#pragma once

#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::plot_data {

/// Attaches the plot data of a fit that is usable and has a likelihood. The work is bounded,
/// but for a pass over the rows for each aggregate in the model.
void attach_plot_data(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                      const fit::Fit& fit, store::Attachments& attachments);

}  // namespace thetahat::plot_data
