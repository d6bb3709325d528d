// A family whose arguments are uncertain: see Prediction::averaged.
#pragma once

#include "modelling/distributions/distribution.hpp"
#include "modelling/model/prediction.hpp"

namespace thetahat::model {

/// The distribution's operands. Each that has parameters is on the scale that carries its domain to
/// the whole line.
Nodes unconstrained_operands(const distributions::Distribution& distribution);

/// Null if no operand has parameters. Throws distributions::Unsupported.
std::shared_ptr<const Prediction> averaged_prediction(
    const distributions::Distribution& distribution);

}  // namespace thetahat::model
