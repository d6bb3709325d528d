// The Kullback-Leibler divergence of a fitted model from the simulator (Kullback and Leibler 1951).
#pragma once

#include <vector>

#include "modelling/model/statements.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::truth {

/// KL(simulator || model), averaged over the rows; or no node if there is no closed form. A closed
/// form needs each outcome to be simulated from the family that is fitted, and no random covariate.
Node divergence_from_truth(const std::vector<model::Observation>& likelihood,
                           const scenario::ScenarioData& data, const compiler::Compiler& compiler);

/// log(simulator / model) of a row's outcomes given its covariates, whose mean over fresh rows is
/// the divergence. No node unless the simulator draws the outcomes from the same covariates.
Node log_ratio_to_truth(const std::vector<model::Observation>& likelihood,
                        const scenario::ScenarioData& data, const compiler::Compiler& compiler);

}  // namespace thetahat::truth
