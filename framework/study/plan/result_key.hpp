// The key under which a method's results in a scenario are stored, and so reused.
#pragma once

#include <string>

#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// A hash of the data, the method with its defaults, the values that it reads, `level`, the
/// plugins and this program. Names that only label results are left out.
std::string result_key(const MethodPlan& plan, const experiment::Experiment& experiment,
                       const experiment::MethodEntry& entry, const scenario::ScenarioData& data,
                       const scenario::NameSet& values_read, scenario::NameSet families,
                       const loader::Registry& registry);

}  // namespace thetahat::plan
