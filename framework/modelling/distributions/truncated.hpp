#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// `inner`, given that lower <= X <= upper. Either bound may be infinite. If `inner` is censored,
/// the truncation applies to the true value.
DistributionPointer make_truncated(const DistributionPointer& inner, Node lower, Node upper);

/// The two bounds as arguments.
std::vector<Argument> truncation_bounds(Node lower, Node upper);

}  // namespace thetahat::distributions
