// How far a normal approximation is from the posterior, by importance sampling.
#pragma once

#include "inference/posterior/findings.hpp"
#include "inference/posterior/normal_points.hpp"
#include "inference/posterior/posterior_density.hpp"

namespace thetahat::posterior {

inline constexpr std::size_t normal_check_points = 512;

/// The table's transport is linear, and takes 0 to a mode. `standard` has `normal_check_points`.
void judge_normal_approximation(const th_posterior& table, PosteriorDensity& density,
                                const WeightedPoints& standard, Findings& findings);

}  // namespace thetahat::posterior
