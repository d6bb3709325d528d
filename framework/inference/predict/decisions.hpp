// The decision with the least expected loss, and the loss that it then meets.
#pragma once

#include <vector>

#include "inference/predict/predictive_distribution.hpp"

namespace thetahat::predict {

/// For each row of the batch, whose target must be loaded. NaN for a row that has no
/// prediction.
std::vector<double> losses_met(PredictiveDistribution& predictive, const model::Loss& loss);

}  // namespace thetahat::predict
