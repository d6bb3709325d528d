// The key under which a method's results in a scenario are stored, and so reused.
#pragma once

#include <string>

#include "study/plan/method_plan.hpp"
#include "study/scenario/method_context.hpp"

namespace thetahat::plan {

/// The names that compiling a method, its truths and its losses looked up.
struct NamesUsed {
  scenario::NameSet values;    ///< constants and factors
  scenario::NameSet families;  ///< distributions
};

/// A hash of the data, the method with its defaults, the values that the method reads, `level`, the
/// plugins and this program. Names that only label results are left out.
std::string result_key(const scenario::MethodContext& context, const MethodPlan& plan,
                       const NamesUsed& used);

}  // namespace thetahat::plan
