// An outcome against its covariate, or against its fitted centre.
#pragma once

#include "study/plot_data/outcome.hpp"

namespace thetahat::plot_data {

store::RegressionPlot plot_regression(const SampledOutcome& outcome, double level);

/// Of the mixture over the model's points.
Numbers predictive_quantiles(const SampledOutcome& outcome, const RowSet& rows, double p);

/// Empty for a column of text, and for a slot that is no column.
std::string name_of_numbers(const scenario::ScenarioData& scenario, std::size_t slot);

/// Whether `nodes`, of one covariate with these values, mean anything between those values.
bool can_interpolate(NodeSpan nodes, const Numbers& values);

/// Sets the `rows` or, for an outcome of 0 or 1, the `means`. Without a covariate x is the fitted
/// centre, and it also sets the line on which they should lie.
void set_observed(store::RegressionPlot& regression, const Numbers& x,
                  const SamplePoints& sightings, bool is_binary);

inline constexpr std::size_t regression_points = 101;

}  // namespace thetahat::plot_data
