// The profile log likelihoods of a fit's estimands.
#pragma once

#include <span>

#include "study/plan/method_plan.hpp"
#include "study/plot_data/fitted_model.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::plot_data {

/// Sets each plot's curve, down to `depth` below the maximum, which it looks for from the working
/// parameters `start`. It sets none unless the likelihood is smooth, with an interior maximum.
void add_profiles(std::span<store::EstimandPlot> plots, const plan::MethodPlan& plan,
                  graph::Evaluator& evaluator, const Numbers& start, double depth);

/// Each parameter's bounds on the evaluator's data.
std::vector<graph::Bounds> parameter_bounds(graph::Evaluator& evaluator, const model::Model& model);

}  // namespace thetahat::plot_data
