// The columns and values that a method's estimator receives by name.
#pragma once

#include "inference/fit/method.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::plan {

/// The columns that the estimator's options name. If the options name none and the estimator asks
/// for every column, all but the weights.
std::vector<Name> estimator_columns(const experiment::MethodEntry& entry,
                                    const loader::Registry& registry,
                                    const scenario::ScenarioData& data);

/// The columns among `names` whose levels have an order, from `levels` or from value labels.
std::set<std::string> ordered_columns(const std::vector<Name>& names,
                                      const scenario::ScenarioData& data);

/// An array column gives one column for each element. Throws an InputError.
std::vector<fit::PluginInputs::Column> compile_columns(const std::vector<Name>& names,
                                                       compiler::Compiler compiler);

/// Every scenario value that the method may read.
std::vector<fit::PluginInputs::Value> readable_values(scenario::MethodScope& scope);

}  // namespace thetahat::plan
