// The errors of a method that reads earlier fits.
#pragma once

#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// For a method whose model or weights read them, once its `se` is chosen. Throws an InputError.
void choose_stacking(fit::Method& method, const experiment::MethodEntry& entry);

/// Marks the estimands whose errors are to be stacked, once their influences are found.
void mark_stacked(std::vector<model::Estimand>& estimands, fit::Method& method,
                  const model::ModelStatements& statements, const CodeContext& context);

/// Of a method that is otherwise planned. `fitted` is as in CompiledCode. Throws an InputError if
/// its errors would take an earlier fit as known, and it has not asked for that.
void check_stacking(const MethodPlan& plan, NodeSpan fitted, const MethodSetting& setting);

/// The sampling design of all the data's rows, which all stages share. Those that the data's
/// `where` leaves out have no frequency.
procedures::SamplingDesign design_of_all_rows(const fit::Method& method,
                                              const scenario::ScenarioData& data, Graph& graph);

}  // namespace thetahat::plan
