// From a method's compiled model to the way that it predicts a target.
#pragma once

#include "inference/fit/method.hpp"
#include "modelling/model/prediction.hpp"
#include "study/plan/stages/readable.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::plan {

/// What is to be predicted, and judged by.
struct PredictionTask {
  const experiment::Experiment& experiment;
  const experiment::MethodEntry& entry;
  const scenario::ScenarioData& data;
  scenario::MethodScope& scope;
  scenario::ValueScope& loss_scope;  ///< the user's losses may read any value
  const Form& form;
};

/// Sets the method's prediction, and the target that its estimator is lent. Its model and columns
/// are set already. Throws an InputError that says why, if it cannot predict the target.
void compile_prediction(fit::Method& method, const model::ModelStatements& statements,
                        const PredictionTask& task);

/// Throws an InputError for a loss that the method's prediction cannot serve. `answers` are the
/// TH_PREDICT questions that its estimator has declared.
void check_losses(const model::Prediction& prediction, std::uint32_t answers,
                  const PredictionTask& task);

/// The slots that a prediction reads in a new row, and those that only its losses do.
struct SlotsNeeded {
  scenario::Slots covariates, truths;
  scenario::Slots groupings;  ///< those in which a level may be new
};
SlotsNeeded slots_needed(const model::Prediction& prediction, const scenario::ScenarioData& data);

}  // namespace thetahat::plan
