// The column that the data's `weights` names, whether its numbers are counts, and a method's own.
#pragma once

#include <span>

#include "inference/fit/method.hpp"
#include "modelling/compiler/compiler.hpp"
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

/// Gives the method the data's weights alone, in a resample with these frequencies. Counts are
/// replaced, and any other weight goes with each copy of its row.
void take_frequencies(fit::Method& method, Node frequencies);

/// Multiplies the data's weights by the method's own, if it has any. Throws an InputError.
void add_own_weights(fit::Method& method, const experiment::MethodEntry& entry,
                     compiler::Compiler compiler);

/// What simulated weights, and the method's own, must satisfy in each replication.
std::vector<model::DataCheck> weight_checks(const fit::Method& method,
                                            const scenario::ScenarioData& data);

}  // namespace thetahat::plan
