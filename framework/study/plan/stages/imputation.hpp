// `impute`: from the earlier methods that it names to the code that draws missing values.
#pragma once

#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// Plans each imputer again, for data whose other incomplete columns are completed. Throws an
/// InputError for one that cannot impute, or for a method whose fits cannot be pooled.
ImputationPlan plan_imputers(const MethodSetting& setting, TrialFits& trials);

}  // namespace thetahat::plan
