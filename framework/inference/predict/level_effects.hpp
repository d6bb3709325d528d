// What a prediction needs for random effects: see model::EffectsInNewRows.
#pragma once
#include <span>

#include "inference/marginal/fitted_effects.hpp"
#include "inference/posterior/normal_points.hpp"

namespace thetahat::predict {

/// The effect of the level with these keys, or NaN if the fit did not see it.
double effect_of_level(const marginal::EffectEstimates& effect, std::span<const double> keys);

/// Points that all have these parameters, and then stand for `count` standard normals.
posterior::WeightedPoints with_standard_normals(std::span<const double> parameters,
                                                std::size_t count);
/// A posterior's points, each with draws of `count` standard normals.
posterior::WeightedPoints with_standard_normals(const posterior::WeightedPoints& posterior,
                                                std::size_t count);

}  // namespace thetahat::predict
