// What a method with random effects, or with a restricted likelihood, can be combined with.
#pragma once
#include "inference/fit/method.hpp"
#include "modelling/graph/evaluate/row_selection.hpp"
#include "study/scenario/data_sets.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::plan {

/// Of a method whose code is compiled. Throws an InputError for what does not go with its effects,
/// or needs some that it lacks.
void check_effects(const fit::Method& method, const experiment::MethodEntry& entry);

/// Looks at the first replication. Throws an InputError if its levels are impossible, or if errors
/// need independent groups and there are none. Without clusters, it makes such groups the clusters.
void check_levels(fit::Method& method, const experiment::MethodEntry& entry, Graph& graph,
                  const scenario::ScenarioData& data, const scenario::Slots& slots,
                  const graph::RowChoice& chosen);

std::vector<store::EffectEntry> effect_entries(const fit::Method& method, bool with_labels);

}  // namespace thetahat::plan
