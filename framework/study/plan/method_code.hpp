// From a method's code to its model and estimands.
#pragma once

#include <optional>

#include "inference/procedures/bootstrapped.hpp"
#include "study/plan/prediction_code.hpp"

namespace thetahat::plan {

struct BootstrapPlan {
  procedures::Resampling resampling;
  fit::Method refit;  ///< the method again, for its estimates alone, reading the resample's columns
};

struct CompiledCode {
  std::vector<model::Estimand> estimands;      ///< of the user's parameters
  std::vector<model::Observation> likelihood;  ///< likewise
  /// The same for two methods of a scenario if their likelihoods are of the same outcomes, measured
  /// in the same way. Empty without a likelihood.
  std::string outcomes;
  std::optional<BootstrapPlan> bootstrap;
};

struct CodeContext {
  const experiment::MethodEntry& entry;
  const compiler::Compiler& blank;  ///< with the method's scope and rows
  std::size_t rows;
  std::size_t free_slot;       ///< the slots from this on are unused
  const PredictionTask* task;  ///< or null
};

/// Sets the method's model, estimands, tails and prediction; the rest of it is set
/// already. Throws an InputError.
CompiledCode compile_code(fit::Method& method, const CodeContext& context);

/// The method again, for its estimates and predictions alone.
fit::Method without_errors(fit::Method method);

/// Likewise, with the rows' frequencies from the free slot.
/// With `repeats_groups`, a group of random effects whose frequencies are doubled is two groups.
fit::Method reweighted(const fit::Method& original, const CodeContext& context,
                       bool repeats_groups = false);

}  // namespace thetahat::plan
