// The distribution of a correlation matrix R whose density is proportional to det(R)^(eta - 1)
// (Lewandowski, Kurowicka and Joe 2009). Its outcome is the vector of the elements below the
// diagonal: [1,0], [2,0], [2,1], ...
#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// `side` is at least 2. A draw is made from draws of the family `beta`.
DistributionPointer make_lkj(Node eta, std::size_t side, const th_distribution& beta);

bool is_lkj(const Distribution& distribution);

}  // namespace thetahat::distributions
