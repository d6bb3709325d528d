// The evidence from posterior draws, by bridge sampling to a normal (Meng and Wong 1996).
#pragma once

#include <functional>

#include "base/numerics/random.hpp"
#include "inference/posterior/normal_points.hpp"

namespace thetahat::posterior {

struct Bridged {
  double log_integral;  ///< NaN if the draws do not span their space
  double error;         ///< its standard error, were the draws independent
};

/// The integral of exp(log_density), from which `chains` of equal length have made the `draws`. The
/// first half of each chain fits the normal, and the second is one end of the bridge.
Bridged bridge_sample(const WeightedPoints& draws, std::size_t chains,
                      const std::function<double(const double*)>& log_density,
                      numerics::RandomStream stream);

}  // namespace thetahat::posterior
