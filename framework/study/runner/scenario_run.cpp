#include "study/runner/scenario_run.hpp"

#include <chrono>
#include <cmath>

#include "inference/fit/goodness_of_fit.hpp"
#include "inference/posterior/posterior.hpp"
#include "study/plan/procedure.hpp"
#include "study/plot_data/fit_plots.hpp"
#include "study/plot_data/learned.hpp"
#include "study/runner/scorer.hpp"
#include "study/store/effects.hpp"

namespace thetahat::runner {
namespace {

scenario::Slots slots_read(const plan::ScenarioPlan& plan) {
  scenario::Slots all;
  for (const plan::MethodPlan& method : plan.methods)
    all.insert(method.slots.begin(), method.slots.end());
  return all;
}

/// A fit that was abandoned may have fewer estimates than the block has columns.
void record(const fit::Fit& fit, std::size_t estimands, store::Block& block, std::size_t place) {
  const auto set = [&](store::FitField field, double value) { block.column(field)[place] = value; };
  set(store::FitField::status, static_cast<double>(fit.status));
  set(store::FitField::message,
      fit.message.empty() ? 0 : static_cast<double>(block.intern(fit.message)));
  set(store::FitField::rows, fit.sample_size);
  set(store::FitField::weight, fit.sample_size);
  // Without this count there is no AIC or BIC.
  const bool has_own_objective = fit.method != nullptr && fit.method->has_own_objective;
  set(store::FitField::free_parameters, has_own_objective ? not_a_number : fit.free_parameters);
  set(store::FitField::log_likelihood, fit.log_likelihood);
  set(store::FitField::objective, fit.objective);
  set(store::FitField::iterations, fit.iterations);
  set(store::FitField::evaluations, fit.evaluations);
  // Sorting the rows would cost a study more than its fits do.
  const bool is_first = block.range().first + place == 0;
  const fit::GoodnessOfFit distances = is_first ? goodness_of_fit(fit) : fit::GoodnessOfFit();
  set(store::FitField::kolmogorov_smirnov, distances.kolmogorov_smirnov);
  set(store::FitField::anderson_darling, distances.anderson_darling);
  set(store::FitField::log_evidence, fit.log_evidence);
  set(store::FitField::max_rhat, fit.sampling.max_rhat);
  set(store::FitField::min_ess, fit.sampling.min_ess);
  set(store::FitField::divergences, fit.sampling.divergences);
  for (std::size_t i = 0; i < estimands; ++i) {
    static constexpr intervals::Estimate none;
    const intervals::Estimate& estimate = i < fit.estimates.size() ? fit.estimates[i] : none;
    block.column(i, store::EstimandField::estimate)[place] = estimate.value;
    block.column(i, store::EstimandField::se)[place] = estimate.se;
    block.column(i, store::EstimandField::lower)[place] = estimate.lower;
    block.column(i, store::EstimandField::upper)[place] = estimate.upper;
    block.column(i, store::EstimandField::truth_cdf)[place] = estimate.truth_cdf;
    block.column(i, store::EstimandField::degrees_of_freedom)[place] = estimate.degrees_of_freedom;
    block.column(i, store::EstimandField::p_value)[place] = estimate.p_value;
  }
}

void attach_predictions(const std::vector<predict::Line>& lines, store::Attachments& attachments) {
  if (lines.empty()) return;
  std::vector<double>& own = attachments[store::predictions_attachment] = {};
  std::vector<double>& errors = attachments[store::mean_errors_attachment] = {};
  for (const predict::Line& line : lines) {
    own.insert(own.end(), {line.row, line.outcome, line.probability, line.estimate, line.sd,
                           line.lower, line.upper});
    errors.insert(errors.end(), {line.se, line.mean_lower, line.mean_upper});
  }
}

/// It takes the fit's correlations and its standard errors, which may be more exact, or withheld.
void attach_covariance(const fit::Fit& fit, store::Attachments& attachments) {
  if (fit.parameter_covariance.empty() || !usable(fit.status)) return;
  const std::size_t count = parameter_estimand_count(*fit.method);
  const auto scale = [&](std::size_t i) {
    const double se = fit.estimates[i].se;
    return se == 0 ? 0 : se / std::sqrt(fit.parameter_covariance[i * count + i]);
  };
  std::vector<double>& triangle = attachments[store::covariance_attachment] = {};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      triangle.push_back(fit.parameter_covariance[i * count + j] * scale(i) * scale(j));
  }
}

void attach_effects(const marginal::FittedEffects& fitted, store::Attachments& attachments) {
  if (fitted.effects.empty()) return;
  store::StoredEffects stored{.residual_variance = fitted.residual_variance};
  for (const marginal::EffectEstimates& effect : fitted.effects)
    stored.effects.push_back({effect.variance, effect.keys, effect.estimates, effect.sds});
  attachments[store::effects_attachment] = store::pack_effects(stored);
}

}  // namespace

class ScenarioRun::MethodRun {
 public:
  MethodRun(const plan::MethodPlan& plan, const ScenarioRun& scenario)
      : plan_(plan),
        plotted_(scenario.has_plots_ ? &scenario.plan_.data : nullptr),
        rows_(scenario.plan_.data, scenario.generator_.data(), plan.slots, plan.kept),
        truth_evaluator_(rows_.data(), plan.method.model.parameters.size()),
        scorer_(plan, rows_.data()) {
    if (const std::optional<scenario::DataGenerator>& fresh = scenario.fresh_) {
      all_fresh_ = scenario::RowList(fresh->data().rows);
      fresh_rows_.emplace(*scenario.plan_.fresh, fresh->data(), plan.slots, all_fresh_);
    }
    Nodes values;
    for (const truth::Truth& truth : plan.truths) {
      values.push_back(truth.value ? truth.value : plan.graph->constant(not_a_number));
    }
    truth_tape_ = &truth_evaluator_.compile(values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      truths_.push_back(truth_tape_->result(i) + plan.truths[i].row);
    }
    procedure_ = make_procedure(plan,
                                {*plan.graph, rows_.data(), &scenario.trace_, truths_,
                                 plan.tested_values, plan.keeps_covariance},
                                fresh_rows_ ? &fresh_rows_->data() : nullptr);
  }

  void fit(store::Block& block, std::size_t place) {
    rows_.load();
    if (fresh_rows_) fresh_rows_->load();
    truth_evaluator_.data_changed();
    truth_tape_->run();
    const fit::Fit& fit = procedure_->fit();
    record(fit, truths_.size(), block, place);
    for (std::size_t i = 0; i < truths_.size(); ++i)
      block.column(i, store::EstimandField::truth)[place] = *truths_[i];
    record_scores(fit, block, place);
    attach(fit, block.attachments());
  }

  void finish(store::Block& block) { scorer_.finish(block); }

 private:
  /// The losses of the estimates, then the estimator's diagnostics, then any `loo_scores`, then the
  /// risks of predictions.
  void record_scores(const fit::Fit& fit, store::Block& block, std::size_t place) {
    scorer_.score(block, place);
    std::size_t next = plan_.losses.list.size();
    for (std::size_t k = 0; k < plan_.diagnostics.size(); ++k)
      block.score(next++)[place] = k < fit.diagnostics.size() ? fit.diagnostics[k] : not_a_number;
    if (plan_.method.leaves_one_out) {
      const posterior::PredictiveDensity& loo = fit.predictive_density;
      for (const double value :
           {loo.elpd_loo, loo.elpd_loo_se, loo.p_loo, loo.max_pareto_k, loo.elpd_waic})
        block.score(next++)[place] = usable(fit.status) ? value : not_a_number;
    }
    for (const double risk : fit.risks) block.score(next++)[place] = risk;
  }

  void attach(const fit::Fit& fit, store::Attachments& attachments) const {
    attach_predictions(fit.predictions, attachments);
    attach_covariance(fit, attachments);
    if (plan_.keeps_covariance) attach_effects(fit.effects, attachments);
    if (plan_.keeps_draws && fit.posterior != nullptr) {
      std::vector<double> draws = fit.posterior->draws();
      if (!draws.empty()) attachments[store::draws_attachment] = std::move(draws);
    }
    if (plan_.keeps_draws && plan_.method.leaves_one_out && usable(fit.status))
      attachments[store::row_elpd_attachment] = fit.predictive_density.by_row;
    if (plotted_ == nullptr) return;
    if (!fit.replicates.empty() && usable(fit.status))
      attachments[store::replicates_attachment] = fit.replicates;
    plot_data::attach_plot_data(plan_, *plotted_, fit, attachments);
    plot_data::attach_learned_plot_data(plan_, *plotted_, fit, attachments);
  }

  const plan::MethodPlan& plan_;
  const scenario::ScenarioData* plotted_;  ///< null unless the fit is to have plot data
  scenario::MethodRows rows_;
  scenario::RowList all_fresh_;
  std::optional<scenario::MethodRows> fresh_rows_;
  graph::Evaluator truth_evaluator_;
  Scorer scorer_;
  graph::Tape* truth_tape_;
  std::vector<const double*> truths_;
  std::unique_ptr<fit::Procedure> procedure_;
};

ScenarioRun::ScenarioRun(const plan::Plan& plan, std::size_t scenario)
    : plan_(plan.compile(scenario)),
      generator_(plan_.data, slots_read(plan_)),
      methods_(plan_.methods.size()),
      has_plots_(plan.has_plots(scenario)),
      is_timed_(plan.catalogue().compares_optimizers()) {
  if (plan_.fresh) fresh_.emplace(*plan_.fresh, slots_read(plan_));
}

ScenarioRun::~ScenarioRun() = default;

void ScenarioRun::fit(std::size_t method, store::Block& block, std::size_t place) {
  // A method's first fit also compiles it, so that one is not timed.
  const bool is_timed =
      is_timed_ && methods_[method] && block.range().first + place < store::timed_replications;
  if (!methods_[method]) {
    methods_[method] = std::make_unique<MethodRun>(plan_.methods[method], *this);
  }
  if (!is_timed) return methods_[method]->fit(block, place);
  const auto start = std::chrono::steady_clock::now();
  methods_[method]->fit(block, place);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  block.attachments()[store::seconds_attachment].push_back(time.count());
}

void ScenarioRun::finish(std::size_t method, store::Block& block) {
  methods_[method]->finish(block);
}

}  // namespace thetahat::runner
