#include "study/plan/procedure.hpp"

#include <utility>

#include "inference/fit/single_fit.hpp"
#include "inference/procedures/assessed.hpp"
#include "inference/procedures/tuned.hpp"

namespace thetahat::plan {
namespace {

const fit::Method& for_folds(const Candidate& candidate) { return candidate.reweighted.value(); }
const fit::Method& for_all_rows(const Candidate& candidate) { return candidate.whole; }

/// The method with its tuning, if it has any, in one of the two forms above.
fit::ProcedureMaker learner(const Learning& learning, const fit::Method& (*form)(const Candidate&),
                            std::shared_ptr<procedures::Refits> refits) {
  const fit::Method& first = form(learning.candidates[0]);
  if (learning.tuning_folds == 0) return fit::single_fits_of(first);
  procedures::Tuning tuning{.refits = std::move(refits),
                            .folds = learning.tuning_folds,
                            .loss = learning.loss_count,
                            .design = procedures::SamplingDesign::of(first)};
  for (const Candidate& candidate : learning.candidates)
    tuning.candidates.push_back({fit::single_fits_of(form(candidate)), candidate.reported});
  return [tuning](const fit::Context& context) {
    return std::make_unique<procedures::Tuned>(tuning, context);
  };
}

std::shared_ptr<procedures::Refits> tuning_refits(const Learning& learning,
                                                  const fit::Context& context) {
  if (learning.tuning_folds == 0) return nullptr;
  std::vector<fit::ProcedureMaker> makers;
  makers.reserve(learning.candidates.size());
  for (const Candidate& candidate : learning.candidates)
    makers.push_back(fit::single_fits_of(for_folds(candidate)));
  return std::make_shared<procedures::Refits>(std::move(makers), context);
}

procedures::Assessment assessment_of(const Learning& learning, const fit::Method& method,
                                     const graph::DataSet* fresh) {
  procedures::Assessment assessment{
      .loss_count = learning.loss_count,
      .keeps_predictions = learning.keeps_predictions,
      .reports_divergence = learning.scores.size() > 2 * learning.loss_count,
      .design = procedures::SamplingDesign::of(method),
      .folds = learning.folds,
      .fresh = fresh,
      .given = {.rows = learning.new_rows.rows, .weights = learning.new_rows.weights.data()}};
  for (const numerics::Buffer& column : learning.new_rows.columns)
    assessment.given.data.columns.push_back(column.empty() ? nullptr : column.data());
  return assessment;
}

std::unique_ptr<fit::Procedure> with_bootstrap(std::unique_ptr<fit::Procedure> procedure,
                                               const MethodPlan& plan,
                                               const fit::Context& context) {
  if (!plan.bootstrap) return procedure;
  return std::make_unique<procedures::Bootstrapped>(std::move(procedure),
                                                    fit::single_fits_of(plan.bootstrap->refit),
                                                    plan.bootstrap->resampling, context);
}

}  // namespace

std::unique_ptr<fit::Procedure> make_procedure(const MethodPlan& plan, const fit::Context& context,
                                               const graph::DataSet* fresh) {
  if (!plan.learning)
    return with_bootstrap(fit::single_fits_of(plan.method)(context), plan, context);

  const Learning& learning = *plan.learning;
  const std::shared_ptr<procedures::Refits> refits = tuning_refits(learning, context);
  procedures::Assessment assessment = assessment_of(learning, plan.method, fresh);
  if (learning.folds > 0) assessment.refit = learner(learning, for_folds, refits);
  return std::make_unique<procedures::Assessed>(
      with_bootstrap(learner(learning, for_all_rows, refits)(context), plan, context),
      std::move(assessment), context);
}

}  // namespace thetahat::plan
