// How an estimand that reads the data varies from sample to sample, apart from its parameters.
//
// An estimand is a function h of the parameters and of sums S over the rows, which may be nested.
// To first order a row adds to it the sum over S of dh/dS times the row's term of S: its influence
// (Hampel 1974). Stacked with the scores, that gives the error (Stefanski and Boos 2002).
#pragma once

#include <vector>

#include "modelling/model/estimands.hpp"

namespace thetahat::model {

/// Sets each estimand's `aggregates` and `influence`. If `fixes_covariates`, an aggregate of only
/// the columns that the model conditions on does not vary. An aggregate that the model itself reads
/// never does, as it is part of what the parameters mean.
void find_influences(std::vector<Estimand>& estimands, const ModelStatements& model,
                     const graph::Rows& rows, bool fixes_covariates);

}  // namespace thetahat::model
