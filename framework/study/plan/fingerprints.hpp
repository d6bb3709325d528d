// Texts that are equal for two methods of a scenario if their likelihoods can be compared.
#pragma once

#include <string>
#include <vector>

#include "inference/fit/method.hpp"
#include "modelling/model/effects/marginal_model.hpp"
#include "modelling/model/statements.hpp"

namespace thetahat::plan {

/// What a node of the data computes, in terms that hold in any method's graph. Empty for none.
std::string fingerprint(Node root);

/// Equal if the likelihoods are of the same outcomes, measured in the same way.
std::string describe_outcomes(const std::vector<model::Observation>& likelihood);

/// Restricted likelihoods are of the same residuals only if they have the same covariates.
std::string describe_fixed_part(const model::MarginalModel& marginal);

/// Likewise, for an estimator whose likelihood is its own: its options, less the expressions.
std::string describe_own_likelihood(const fit::Method& method);

}  // namespace thetahat::plan
