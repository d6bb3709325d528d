// What a prior keeps of its probability under the constraints that tie parameters together.
#pragma once

#include <optional>
#include <vector>

#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// Whether the matrix is one of correlations, and has `lkj` as its prior.
bool has_lkj_prior(const compiler::Covariance& matrix, const std::vector<Observation>& prior_terms);

/// The log of the prior probability of the dependent bounds, given the constant ones. A bound that
/// is an end of its own prior's support takes nothing away. K parameters with the same prior and
/// bounds are exchangeable, so each order of them has the probability 1/K!. None for anything else.
/// Each parameter must have one prior.
std::optional<double> log_mass_in_order(const std::vector<Observation>& prior_terms,
                                        const std::vector<compiler::Parameter>& parameters);

}  // namespace thetahat::model
