// Tunes a chain's step and metric.
#pragma once

#include "chain.hpp"

namespace thetahat::bayes {

struct Warmup {
  std::size_t length;
  double acceptance;  ///< the acceptance rate that the step is tuned to
  /// Whether the first metric is better than any that a few draws could give.
  bool trusts_metric;
};

/// Gives the step to sample with.
double warm_up(Chain& chain, Warmup warmup);

}  // namespace thetahat::bayes
