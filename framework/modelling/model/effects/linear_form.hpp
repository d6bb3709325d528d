// Recognises a normal linear model, whose random effects integrate out exactly.
#pragma once
#include "modelling/model/effects/marginal_model.hpp"

namespace thetahat::model {

/// See MarginalModel::linear.
std::optional<LinearForm> linear_form_of(const MarginalModel& marginal);

}  // namespace thetahat::model
