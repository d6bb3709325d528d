// A plugin's distribution, with nodes for its arguments.
#pragma once

#include <thetahat/abi.h>

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

Domain domain_of(const th_argument& argument);

/// `arguments` has the elements of each of the family's arguments.
DistributionPointer make_family(Graph& graph, const th_distribution& family,
                                std::vector<Nodes> arguments);

}  // namespace thetahat::distributions
