// What the host adds to any Bayesian estimator: the options `loo` and `prior_only`, and `check`.
#pragma once

#include "study/plan/method_code.hpp"

namespace thetahat::plan {

/// Carries out those of them that the method has, after its model is built. The checks join its
/// estimands, and `estimands`, which are of the user's parameters. Throws an InputError.
void add_posterior_code(fit::Method& method, const model::ModelStatements& statements,
                        const CodeContext& context, std::vector<model::Estimand>& estimands);

}  // namespace thetahat::plan
