// The columns and values that a method's estimator is lent by name.
#pragma once

#include "inference/fit/method.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::plan {

/// The names in the estimator's options that take columns.
std::vector<Name> columns_named(const experiment::MethodEntry& entry,
                                const loader::Registry& registry);

/// Whether the estimator asks for every column, and the method names none.
bool takes_all_columns(const experiment::MethodEntry& entry, const loader::Registry& registry);

/// Those named, or else all but the weights if the estimator asks for that.
std::vector<Name> columns_to_lend(const experiment::MethodEntry& entry,
                                  const loader::Registry& registry,
                                  const scenario::ScenarioData& data);

/// Those of them whose levels have an order: from `levels`, or from the codes of value labels.
std::set<std::string> ordered_columns(const std::vector<Name>& names,
                                      const scenario::ScenarioData& data);

/// An array column gives one for each element. Throws an InputError.
std::vector<fit::PluginInputs::Column> compile_columns(const std::vector<Name>& names,
                                                       compiler::Compiler compiler);

/// Every scenario value that the method may read.
std::vector<fit::PluginInputs::Value> open_values(scenario::MethodScope& scope);

/// A hash of the files that the arguments of the estimator's program name, so that a change of
/// script is a change of method. Empty if it runs no program.
std::string hash_program_files(const experiment::MethodEntry& entry,
                               const loader::Registry& registry,
                               const std::filesystem::path& folder);

/// Throws an InputError at the first program that the experiment would run.
void refuse_programs(const experiment::Experiment& experiment, const loader::Registry& registry);

}  // namespace thetahat::plan
