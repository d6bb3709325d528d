// What a method cannot do if its code depends on the order of the rows, as lag and cumsum do.
#pragma once

#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// Whether the method calls `lag`.
bool has_lags(const experiment::MethodEntry& entry, const loader::Registry& registry);

/// Throws an InputError if weights, resamples, folds or `sample` would break up a series that
/// `code` reads. `scope` has the method's rows.
void require_whole_series(NodeSpan code, const fit::Method& method, const MethodSetting& setting,
                          compiler::Scope& scope);

}  // namespace thetahat::plan
