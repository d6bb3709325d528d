// One outcome of a fitted model, on a sample of the rows.
#pragma once

#include "modelling/model/statements.hpp"
#include "study/plot_data/empirical.hpp"
#include "study/plot_data/fitted_model.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::plot_data {

struct SampledOutcome {
  FittedModel& model;
  const scenario::ScenarioData& scenario;
  const distributions::Distribution& distribution;  ///< beneath any censoring
  RowSet rows;                                      ///< those with some weight
  SamplePoints sightings;                           ///< one for each
  bool is_censored = false;
  std::vector<std::size_t> covariates;  ///< the slots by which the rows' distributions differ
};

/// Leaves out each part that the distribution has no functions for. Gives none for a vector.
std::optional<store::OutcomePlots> plot_outcome(FittedModel& model,
                                                const scenario::ScenarioData& scenario,
                                                const model::Observation& observation, Node weights,
                                                double level);

/// A plugin's family may have only a density.
template <class Compute>
auto if_supported(Compute compute) -> decltype(compute()) {
  try {
    return compute();
  } catch (const distributions::Unsupported&) {
    return {};
  }
}

}  // namespace thetahat::plot_data
