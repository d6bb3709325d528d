// A method's `test`: Wald's restrictions, and the likelihood ratios that make sense.
#pragma once

#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// The method's `derive`, then an entry for each Wald test, so that those are compiled alike.
std::vector<experiment::DeriveEntry> derived_and_restricted(const experiment::MethodEntry& entry);

/// Takes those of the tests out of `estimands`.
std::vector<std::vector<model::Estimand>> take_restrictions(std::vector<model::Estimand>& estimands,
                                                            const experiment::MethodEntry& entry);

/// Adds the tests and their estimands to a plan that has all the others. Throws an InputError.
void add_tests(MethodPlan& plan, const MethodSetting& setting);

}  // namespace thetahat::plan
