#include "study/runner/scenario_run.hpp"

#include <chrono>
#include <cmath>

#include "inference/fit/goodness_of_fit.hpp"
#include "inference/posterior/posterior.hpp"
#include "study/plan/procedure.hpp"
#include "study/plot_data/fit_plots.hpp"
#include "study/plot_data/learned.hpp"
#include "study/runner/scorer.hpp"
#include "study/runner/true_values.hpp"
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
void record(const fit::Fit& fit, std::span<const double* const> truths, store::Block& block,
            std::size_t place) {
  store::Block::Row row = block.row(place);
  const auto set = [&](store::FitField field, double value) { row[field] = value; };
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
  for (std::size_t i = 0; i < truths.size(); ++i) {
    static constexpr intervals::Estimate none;
    const intervals::Estimate& own = i < fit.estimates.size() ? fit.estimates[i] : none;
    using enum store::EstimandField;
    const auto put = [&](store::EstimandField field, double value) { row.of(i, field) = value; };
    put(estimate, own.value);
    put(se, own.se);
    put(lower, own.lower);
    put(upper, own.upper);
    put(truth, *truths[i]);
    put(truth_cdf, own.truth_cdf);
    put(degrees_of_freedom, own.degrees_of_freedom);
    put(p_value, own.p_value);
    put(denominator, own.denominator);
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

class ScenarioRun::MethodRun final : public fit::Procedure {
 public:
  MethodRun(std::size_t method, ScenarioRun& scenario)
      : plan_(scenario.plan_.methods[method]),
        plotted_(scenario.has_plots_ ? &scenario.plan_.data : nullptr),
        truths_(plan_, scenario.plan_.data, scenario.generator_.data()) {
    if (const std::optional<scenario::DataGenerator>& fresh = scenario.fresh_) {
      all_fresh_ = RowList(fresh->data().rows);
      fresh_rows_.emplace(fresh->data(), row_choice(*scenario.plan_.fresh, plan_.slots, all_fresh_,
                                                    plan_.completeness));
    }
    procedures_ = make_procedures(std::span(scenario.plan_.methods).first(method + 1),
                                  {*plan_.graph, scenario.generator_.data(), &scenario.trace_,
                                   truths_.places(), plan_.tested_values, plan_.keeps_covariance},
                                  fresh_rows_ ? &fresh_rows_->data() : nullptr, scenario.stages_);
    scorer_.emplace(plan_, procedures_.staged->rows());
  }

  procedures::Staged* staged() const { return procedures_.staged; }

  const fit::Fit& fit() override {
    if (fresh_rows_) fresh_rows_->load();
    truths_.load();
    return procedures_.whole->fit();
  }

  void write(const fit::Fit& fit, store::Block& block, std::size_t place) {
    record(fit, truths_.places(), block, place);
    record_scores(fit, block, place);
    attach(fit, block.attachments());
  }

  void finish(store::Block& block) { scorer_.value().finish(block); }

 private:
  /// The losses of the estimates, then the estimator's diagnostics, then any `loo_scores`, then the
  /// risks of predictions.
  void record_scores(const fit::Fit& fit, store::Block& block, std::size_t place) {
    scorer_.value().score(block, place);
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
    if (!plan_.is_plain) return;
    plot_data::attach_plot_data(plan_, *plotted_, fit, attachments);
    plot_data::attach_learned_plot_data(plan_, *plotted_, fit, attachments);
  }

  const plan::MethodPlan& plan_;
  const scenario::ScenarioData* plotted_;  ///< null unless the fit is to have plot data
  TrueValues truths_;
  RowList all_fresh_;
  std::optional<graph::RowSelection> fresh_rows_;
  procedures::Stages::Procedures procedures_;
  std::optional<Scorer> scorer_;
};

ScenarioRun::ScenarioRun(const plan::Plan& plan, std::size_t scenario)
    : plan_(plan.compile(scenario)),
      generator_(plan_.data, slots_read(plan_)),
      methods_(plan_.methods.size()),
      stages_(methods_.size(),
              [this](std::size_t method, procedures::Stages& /*all*/) {
                auto run = std::make_unique<MethodRun>(method, *this);
                methods_[method] = run.get();
                return procedures::Stages::Procedures{std::move(run), methods_[method]->staged()};
              }),
      has_plots_(plan.has_plots(scenario)),
      is_timed_(plan.catalogue().compares_optimizers()) {
  if (plan_.fresh) fresh_.emplace(*plan_.fresh, slots_read(plan_));
}

ScenarioRun::~ScenarioRun() = default;

void ScenarioRun::fit(std::size_t method, store::Block& block, std::size_t place) {
  // A method's first fit also compiles it, so that one is not timed.
  const bool is_timed = is_timed_ && methods_[method] != nullptr &&
                        block.range().first + place < store::timed_replications;
  const auto start =
      is_timed ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
  const fit::Fit& fit = stages_.fit(method);
  methods_[method]->write(fit, block, place);
  if (!is_timed) return;
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  block.attachments()[store::seconds_attachment].push_back(time.count());
}

void ScenarioRun::finish(std::size_t method, store::Block& block) {
  methods_[method]->finish(block);
}

std::set<std::string> ScenarioRun::files_loaded(std::size_t method) const {
  std::set<std::string> all;
  for (const auto& files : plan_.methods[method].files_loaded)
    all.insert(files->begin(), files->end());
  return all;
}

}  // namespace thetahat::runner
