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
      .fresh_weights = method.of_data().weights,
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

/// All of a method that reads no other, on its own rows.
std::unique_ptr<fit::Procedure> on_own_rows(const MethodPlan& plan, const fit::Context& context,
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

using Procedures = procedures::Stages::Procedures;

Procedures staged(procedures::Stage stage, const fit::ProcedureMaker& make,
                  const fit::Context& context, procedures::Stages& earlier) {
  auto own = std::make_unique<procedures::Staged>(std::move(stage), make, context, &earlier);
  procedures::Staged* const pointer = own.get();
  return {std::move(own), pointer};
}

/// Makes the last plan's `method`, with all that it reads, for resamples or folds.
fit::ProcedureMaker all_stages_again(std::span<const MethodPlan> plans, const fit::Method& method) {
  return [plans, &method](const fit::Context& context) {
    const auto make = [plans, &method, context](std::size_t m, procedures::Stages& all) {
      if (m + 1 == plans.size())
        return staged(stage_of(plans[m], method, true), fit::single_fits_of(method), context, all);
      return make_refit(plans[m],
                        {*plans[m].graph, context.data, context.trace, {}, plans[m].tested_values},
                        all);
    };
    return std::make_unique<procedures::AllStages>(plans.size() - 1, make);
  };
}

/// Resamples and folds are then of all the data's rows, since each stage may have its own.
Procedures after_earlier_stages(std::span<const MethodPlan> plans, const fit::Context& context,
                                const graph::DataSet* fresh, procedures::Stages& earlier) {
  const MethodPlan& plan = plans.back();
  Procedures own = staged(stage_of(plan, plan.method, false), fit::single_fits_of(plan.method),
                          context, earlier);
  if (plan.bootstrap) {
    own.whole = std::make_unique<procedures::Bootstrapped>(
        std::move(own.whole), all_stages_again(plans, plan.bootstrap->refit),
        plan.bootstrap->resampling, context);
  }
  if (!plan.learning) return own;
  procedures::Assessment assessment = assessment_of(*plan.learning, plan.method, fresh);
  assessment.design = plan.all_rows;
  assessment.chosen = &own.staged->selection();
  if (plan.learning->folds > 0)
    assessment.refit = all_stages_again(plans, for_folds(plan.learning->candidates[0]));
  own.whole =
      std::make_unique<procedures::Assessed>(std::move(own.whole), std::move(assessment), context);
  return own;
}

Procedures after_imputation(const MethodPlan& plan, const fit::Context& context,
                            procedures::Stages& earlier) {
  const ImputationPlan& planned = plan.imputation.value();
  procedures::Imputation imputation{
      {}, planned.times, planned.cycles, planned.pooled, plan.method.level};
  for (std::size_t k = 0; k < planned.imputers.size(); ++k) {
    const MethodPlan& imputer = planned.imputers[k];
    imputation.imputers.push_back({&planned.codes[k], imputer.graph.get(),
                                   stage_of(imputer, imputer.method, false),
                                   fit::single_fits_of(imputer.method)});
  }
  Procedures own;
  const auto make = [&](const fit::Context& completed) {
    own = staged(stage_of(plan, plan.method, false), fit::single_fits_of(plan.method), completed,
                 earlier);
    return std::move(own.whole);
  };
  auto pooled = std::make_unique<procedures::Pooled>(std::move(imputation), make, context);
  return {std::move(pooled), own.staged};
}

Procedures with_tests(Procedures own, const MethodPlan& plan, procedures::Stages& earlier) {
  if (plan.tests.empty()) return own;
  return {std::make_unique<procedures::Tested>(std::move(own.whole), plan.tests,
                                               plan.estimands.size() - plan.tests.size(), &earlier),
          own.staged};
}

}  // namespace

procedures::Stage stage_of(const MethodPlan& plan, const fit::Method& method, bool is_resample) {
  const Form& form = is_resample ? plan.on_resample : plan.on_data;
  procedures::Stage stage{&method, form.rows, form.results, form.parameter_places, plan.all_rows};
  stage.rows.kept = &plan.kept;
  return stage;
}

Procedures make_procedures(std::span<const MethodPlan> plans, const fit::Context& context,
                           const graph::DataSet* fresh, procedures::Stages& earlier) {
  const MethodPlan& plan = plans.back();
  const auto make = [&](const fit::Context& own) { return on_own_rows(plan, own, fresh); };
  return with_tests(plan.imputation ? after_imputation(plan, context, earlier)
                    : plan.on_data.results.empty()
                        ? staged(stage_of(plan, plan.method, false), make, context, earlier)
                        : after_earlier_stages(plans, context, fresh, earlier),
                    plan, earlier);
}

Procedures make_refit(const MethodPlan& plan, const fit::Context& context,
                      procedures::Stages& earlier) {
  const fit::Method& method = plan.refit.value();
  Procedures own =
      staged(stage_of(plan, method, true), fit::single_fits_of(method), context, earlier);
  return plan.refit_has_errors ? with_tests(std::move(own), plan, earlier) : std::move(own);
}

}  // namespace thetahat::plan
