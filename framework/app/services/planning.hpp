// From experiment files and plugins to plans: the first step of `run`, `check` and `submit`.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "app/services/options.hpp"
#include "study/plan/plan.hpp"

namespace thetahat::services {

/// A plan for each file, so that all are checked before any runs. Throws an InputError; with
/// several files, each file's mistake is logged first.
std::deque<plan::Plan> plan_experiments(const ExperimentOptions& options,
                                        const loader::Registry& registry);

/// Throws an InputError if one of `redo` is the name of no method in any of the plans.
void require_methods_to_redo(const std::vector<std::string>& redo,
                             const std::deque<plan::Plan>& plans);

/// The indices of the plan's methods that have one of these names.
std::vector<std::size_t> methods_named(const std::vector<std::string>& names,
                                       const plan::Plan& plan);

}  // namespace thetahat::services
