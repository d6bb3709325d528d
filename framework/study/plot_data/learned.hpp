// The plot data of a method that predicts without a likelihood: a kernel density, neighbours, or a
// decision that minimises a loss.
#pragma once

#include "inference/predict/predictive_distribution.hpp"
#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::plot_data {

/// `forecast` is that of the fit to all of `data`. It attaches nothing for any other method.
void attach_learned_plot_data(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                              const graph::DataSet& data, predict::Forecast& forecast,
                              std::uint32_t answers, store::Attachments& attachments);

}  // namespace thetahat::plot_data
