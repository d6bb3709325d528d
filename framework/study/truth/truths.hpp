// What each estimate is compared with: its truth, and the value that `rejection` tests.
#pragma once

#include <vector>

#include "modelling/model/estimands.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::truth {

struct Truth {
  Node value;           ///< free of parameters; or none
  std::size_t row = 0;  ///< which of a column's numbers is meant
  bool is_by_name = false;
};

/// For each estimand its `truth` entry; else the scenario value of its name; else, if it is derived
/// from parameters alone, its expression at their truths. An estimand that the estimator gives as
/// a plain value has no node. `compiler` is of `scope`, and has no parameters or definitions.
/// Throws an InputError.
std::vector<Truth> find_truths(const experiment::MethodEntry& method,
                               const std::vector<model::Estimand>& estimands,
                               compiler::Compiler& compiler, scenario::MethodScope& scope);

/// The estimands that `name` stands for: an element such as "b[age]", or all of an array.
std::vector<std::size_t> estimands_named(const std::vector<model::Estimand>& estimands,
                                         const std::string& name);

/// The value of `[null]` for each estimand, 0 by default. Throws an InputError.
std::vector<double> null_values(const std::vector<experiment::Definition>& entries,
                                const std::vector<model::Estimand>& estimands,
                                compiler::Compiler& compiler);

}  // namespace thetahat::truth
