// From a method's code to its model and estimands.
#pragma once

#include <optional>

#include "inference/fit/estimator.hpp"
#include "inference/procedures/bootstrapped.hpp"
#include "study/plan/prediction/prediction_code.hpp"

namespace thetahat::plan {

class StageReader;

struct BootstrapPlan {
  procedures::Resampling resampling;
  fit::Method refit;  ///< the method again, for its estimates alone, reading the resample's columns
};

struct CompiledCode {
  std::vector<model::Estimand> estimands, late_estimands;  ///< of the user's parameters
  std::vector<std::vector<model::Estimand>> restrictions;  ///< likewise
  std::vector<model::Observation> likelihood;              ///< likewise, and as it is written
  /// See fingerprints.hpp. Each is empty without such a likelihood.
  std::string outcomes, fixed_part;
  Nodes fitted;  ///< all that the estimator works from
  Nodes all;     ///< and the estimands
  std::optional<BootstrapPlan> bootstrap;
};

struct CodeContext {
  const experiment::MethodEntry& entry;
  const compiler::Compiler& blank;  ///< with the method's scope and rows
  std::size_t rows;
  std::size_t free_slot;       ///< the slots from this on are unused
  const PredictionTask* task;  ///< or null
  const scenario::ScenarioData& data;
  StageReader& reader;                         ///< the scope of `blank`
  StageReader& resample_reader;                ///< takes its place in resamples and folds
  std::optional<fit::Declarations>& declared;  ///< set if `derive` has needed them
};

/// Sets the method's model, estimands, tails and prediction; the rest of it is set
/// already. Throws an InputError.
CompiledCode compile_code(fit::Method& method, const CodeContext& context);

/// The method again, for its estimates and predictions alone.
fit::Method without_errors(fit::Method method);

/// What a method is fitted again for, with other frequencies.
enum class Refit {
  fold,
  resample,  ///< a group of random effects whose frequencies are doubled is two groups
  stage,     ///< for a later method's resamples or folds
  stage_with_errors,
};

/// Likewise, with the rows' frequencies from the free slot.
fit::Method reweighted(const fit::Method& original, const CodeContext& of_data, Refit purpose);

}  // namespace thetahat::plan
