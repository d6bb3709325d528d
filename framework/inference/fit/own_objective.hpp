// Whether what an estimator minimises is the model's own log likelihood and log prior.
#pragma once

#include <optional>
#include <span>

#include "inference/fit/model_adapter.hpp"
#include "inference/solve/objective.hpp"

namespace thetahat::fit {

/// Whether `objective` differs from minus their sum by more than a constant, along each coordinate
/// through `optimum` that is not set aside. Nothing if either is not finite at `optimum`.
std::optional<bool> differs_from_model(solve::Objective& objective, std::span<const double> optimum,
                                       const ModelServices& services);

}  // namespace thetahat::fit
