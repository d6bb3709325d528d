// The mean and variance that a model gives its one outcome: what Pearson residuals are made of.
#pragma once

#include <optional>

#include "modelling/model/model.hpp"

namespace thetahat::model {

struct OutcomeMoments {
  Node outcome, mean, variance;
};

/// Nothing unless the model has one outcome, which is a single number from a plain family with
/// formulas for both.
std::optional<OutcomeMoments> outcome_moments(const Model& model);

}  // namespace thetahat::model
