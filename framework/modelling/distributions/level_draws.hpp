#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// A draw for each row, in which rows that agree in the columns `keys` use the same random numbers.
/// Where the arguments are the same within a level, the result is one draw a level.
Nodes sample_by_level(const Distribution& distribution, NodeSpan keys, Draws& draws);

}  // namespace thetahat::distributions
