// Computes what the plots of one fit show: see store/plot_data.hpp.
#pragma once

#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::plot_data {

/// Attaches the plot data of a fit that is usable and has a likelihood. `posterior` is null unless
/// it has one. `evaluator` has the fit's data, and its parameters are spoilt. The work is bounded,
/// but for a pass over the rows for each aggregate in the model.
void attach_plot_data(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                      graph::Evaluator& evaluator, const fit::Fit& fit,
                      posterior::Posterior* posterior, store::Attachments& attachments);

}  // namespace thetahat::plot_data
