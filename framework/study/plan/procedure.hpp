// From a method's plan to the procedure that fits it.
#pragma once

#include <memory>

#include "inference/fit/procedure.hpp"
#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// A single fit or a tuned one; then bootstrapped, and then assessed, where the plan asks for
/// those. `fresh` has the rows of `[predict] rows`, and is null without them. The plan must outlive
/// it.
std::unique_ptr<fit::Procedure> make_procedure(const MethodPlan& plan, const fit::Context& context,
                                               const graph::DataSet* fresh);

}  // namespace thetahat::plan
