// The column that `weights` names, and whether its numbers are counts.
#pragma once

#include <span>

#include "inference/fit/method.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::plan {

/// Whether the source has no weights, or whole ones. `groups` are all its scenarios at one grid
/// point, which share the answer. A given column is judged by all its rows, whatever `where` keeps,
/// and a simulated one by its first replications.
bool are_weights_counts(const experiment::Experiment& experiment, const loader::Registry& registry,
                        std::span<const scenario::Scenario> groups);

/// Sets the method's weights, their kind and the rows' frequencies. Throws an InputError for a
/// column that cannot be one of weights.
void read_weights(fit::Method& method, const experiment::MethodEntry& entry,
                  const scenario::ScenarioData& data, scenario::MethodScope& scope);

/// What simulated weights must satisfy in each replication.
std::vector<model::DataCheck> weight_checks(const fit::Method& method,
                                            const scenario::ScenarioData& data);

}  // namespace thetahat::plan
