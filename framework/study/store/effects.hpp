// A fit's random effects, as an attachment of its block.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "study/store/catalogue.hpp"

namespace thetahat::store {

inline constexpr const char* effects_attachment = "effects";

struct StoredEffect {
  double variance = 0;       ///< of the effect's distribution, as a mean over the levels
  std::vector<double> keys;  ///< for each level, its values in the grouping's columns
  std::vector<double> estimates, sds;
};

struct StoredEffects {
  std::vector<StoredEffect> effects;
  double residual_variance = std::numeric_limits<double>::quiet_NaN();  ///< of a linear model
};

/// The residual variance; then for each effect its variance, its number of levels and its lists.
std::vector<double> pack_effects(const StoredEffects& all);
/// Gives no effects unless the numbers are those of `entries`.
StoredEffects unpack_effects(std::span<const double> numbers,
                             const std::vector<EffectEntry>& entries);

}  // namespace thetahat::store
