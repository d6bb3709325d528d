// Each level's effects as the user wrote them: their modes, and their sds given the parameters.
#pragma once
#include "inference/marginal/fitted_effects.hpp"
#include "inference/marginal/standard_variables.hpp"

namespace thetahat::marginal {

class EffectReader {
 public:
  /// The rows must be loaded after this.
  explicit EffectReader(const Workspace& space);

  /// The levels are in the order of their keys.
  FittedEffects read(std::span<const double> parameters, const Modes& modes);

 private:
  void set_classes(const Modes& modes);
  double variance_of(std::size_t effect, std::size_t row, const Modes& modes) const;

  Workspace space_;
  StandardVariables variables_;
  graph::Tape* tape_;       ///< each effect, and after it its derivative by each variable
  graph::Tape* variances_;  ///< of each effect, and then of a linear model's errors
};

}  // namespace thetahat::marginal
