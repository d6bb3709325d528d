// What a fit finds of each level's random effects.
#pragma once
#include <limits>
#include <vector>

namespace thetahat::marginal {

/// Of one of MarginalModel::effects. For a latent class the estimate is the likeliest value.
struct EffectEstimates {
  double variance = 0;       ///< of the effect's distribution, as a mean over the levels
  std::vector<double> keys;  ///< for each level, its values in the grouping's columns
  std::vector<double> estimates, sds;
};

struct FittedEffects {
  std::vector<EffectEstimates> effects;
  double residual_variance = std::numeric_limits<double>::quiet_NaN();  ///< of a linear model
};

}  // namespace thetahat::marginal
