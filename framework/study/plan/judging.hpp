// What a method's estimates are judged by: truths, losses and null values. Each function adds to a
// plan that has its estimands, and throws an InputError. `blank` has no parameters or definitions.
#pragma once

#include "study/plan/method_plan.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::plan {

/// It lifts the scope's truth guard.
void add_truths(MethodPlan& plan, const MethodSetting& setting, const compiler::Compiler& blank,
                scenario::MethodScope& scope);

/// `of_values` reads the scenario's values.
void add_losses(MethodPlan& plan, const MethodSetting& setting, const compiler::Compiler& of_values,
                const compiler::Compiler& blank);

void add_null_values(MethodPlan& plan, const MethodSetting& setting,
                     const compiler::Compiler& blank);

/// After that. `restrictions` are those of its Wald tests, of the user's parameters.
void judge_nulls(MethodPlan& plan, const std::vector<std::vector<model::Estimand>>& restrictions);

}  // namespace thetahat::plan
