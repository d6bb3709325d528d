// The marginal densities of a prior and of a posterior.
#pragma once

#include "inference/fit/method.hpp"
#include "inference/posterior/normal_points.hpp"
#include "study/plot_data/fitted_model.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::plot_data {

/// Points of equal weight that stand for the weighted ones, by systematic resampling.
std::vector<Numbers> equally_weighted(const posterior::WeightedPoints& points, std::size_t count);

/// A Gaussian kernel estimate from the estimand's values at the points, reflected at the ends of
/// its domain. `are_random` if the points are a sampler's, which need more smoothing. Empty if the
/// estimand takes only a few values.
store::Curve posterior_density(graph::Evaluator& evaluator, const model::Estimand& estimand,
                               const posterior::WeightedPoints& points, bool are_random);

/// Over the ranges of the plot data's other curves, and its own too unless that would dwarf them.
/// Empty unless one statement gives the parameter a prior that depends on no other parameter.
store::Curve prior_density(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                           const store::EstimandPlot& plot);

}  // namespace thetahat::plot_data
