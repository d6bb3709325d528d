// Ways of observing a distribution in part. A censored distribution has a likelihood, and nothing
// else.
#pragma once

#include <functional>

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// Where `right` is true the outcome is only known to be at least the value recorded, and where
/// `left` is true at most that.
DistributionPointer make_censored(DistributionPointer inner, Node right, Node left);

/// The outcome is a pair of ends, and the value lies between them, both included. Equal ends mean
/// that the value was observed exactly.
DistributionPointer make_interval_censored(DistributionPointer inner);

/// Whether an outcome is a pair of ends, as it is for a mixture of such distributions too.
bool is_interval_censored(const Distribution& distribution);

using Change = std::function<DistributionPointer(DistributionPointer)>;

/// Applies `change` to the distribution of the true value, beneath any censoring.
DistributionPointer beneath_censoring(const DistributionPointer& distribution,
                                      const Change& change);

/// The distribution of the true value.
inline DistributionPointer uncensored(const DistributionPointer& distribution) {
  DistributionPointer plain;
  beneath_censoring(distribution,
                    [&](DistributionPointer inner) { return plain = std::move(inner); });
  return plain;
}

}  // namespace thetahat::distributions
