// The distribution of X + shift, for a continuous X. It scores an outcome that is written as a
// column less a function of the parameters, such as a threshold.
#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

Argument shift_argument(Node shift);

/// Any censoring stays outermost.
DistributionPointer make_shifted(const DistributionPointer& inner, Node shift);

}  // namespace thetahat::distributions
