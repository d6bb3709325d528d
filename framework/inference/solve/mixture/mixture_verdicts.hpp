// The two ways in which a mixture fails, in words.
#pragma once

#include "inference/solve/optimality_check.hpp"
#include "modelling/model/mixtures.hpp"

namespace thetahat::solve {

Verdict component_not_needed(const model::ComponentMerger& merger,
                             const std::vector<compiler::Parameter>& parameters);

/// `edge` is where the search was going.
Verdict component_collapsed(Edge edge, const model::Transform& coordinates,
                            const std::vector<compiler::Parameter>& parameters);

}  // namespace thetahat::solve
