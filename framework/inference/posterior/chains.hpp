// A posterior that is a sampler's draws: its summaries, and whether its chains can be trusted.
#pragma once

#include <span>
#include <vector>

#include "inference/posterior/estimand_values.hpp"
#include "inference/posterior/findings.hpp"
#include "inference/posterior/summaries.hpp"

namespace thetahat::posterior {

/// Sets the estimates, and fills `draws` with one estimand's after another. The findings have no
/// evidence.
Findings summarise_chains(const th_posterior& table, EstimandValues& values,
                          const SummaryRequests& requests, std::span<intervals::Estimate> estimates,
                          std::vector<double>& draws);

}  // namespace thetahat::posterior
