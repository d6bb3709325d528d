// `missing = "keep"` in a method's code, and what it cannot go with.
#pragma once

#include "study/plan/method_code.hpp"

namespace thetahat::plan {

// Each does nothing to a method that drops such rows, and may throw an InputError.

/// Before its model is built.
void pass_over_missing(model::ModelStatements& statements, const fit::Method& method,
                       const CodeContext& context);

/// Makes the estimands and the estimator's columns NaN where they are missing.
void show_missing(std::vector<model::Estimand>& estimands, fit::Method& method,
                  const CodeContext& context);

}  // namespace thetahat::plan
