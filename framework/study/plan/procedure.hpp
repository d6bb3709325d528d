// From a method's plan to the procedure that fits it.
#pragma once

#include <memory>

#include "inference/fit/procedure.hpp"
#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

// The contexts have all the data's rows, and the plans must outlive the procedures.

/// For the last of the `plans`: a single fit or a tuned one on its own rows; then pooled,
/// bootstrapped, assessed and tested, where it asks for those. `fresh` has the rows of `[predict]
/// rows`, and is null without them.
procedures::Stages::Procedures make_procedures(std::span<const MethodPlan> plans,
                                               const fit::Context& context,
                                               const graph::DataSet* fresh,
                                               procedures::Stages& earlier);

/// For a later method's resample, whose frequencies are in the slot after the data's last.
procedures::Stages::Procedures make_refit(const MethodPlan& plan, const fit::Context& context,
                                          procedures::Stages& earlier);

/// `method` is one of the plan's, for the data or for a resample.
procedures::Stage stage_of(const MethodPlan& plan, const fit::Method& method, bool is_resample);

}  // namespace thetahat::plan
