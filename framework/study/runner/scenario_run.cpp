#include "study/runner/scenario_run.hpp"

#include <chrono>

#include "inference/posterior/posterior.hpp"
#include "inference/procedures/learner.hpp"
#include "study/plot_data/fit_plots.hpp"
#include "study/plot_data/learned.hpp"
#include "study/runner/scorer.hpp"

namespace thetahat::runner {
namespace {

scenario::Slots slots_read(const plan::ScenarioPlan& plan) {
  scenario::Slots all;
  for (const plan::MethodPlan& method : plan.methods)
    all.insert(method.slots.begin(), method.slots.end());
  return all;
}

void record(const fit::Fit& fit, store::Block& block, std::size_t place) {
  const auto set = [&](store::FitField field, double value) { block.column(field)[place] = value; };
  set(store::FitField::status, static_cast<double>(fit.status));
  set(store::FitField::message,
      fit.message.empty() ? 0 : static_cast<double>(block.intern(fit.message)));
  set(store::FitField::rows, fit.rows);
  set(store::FitField::weight, fit.weight);
  set(store::FitField::free_parameters, fit.free_parameters);
  set(store::FitField::log_likelihood, fit.log_likelihood);
  set(store::FitField::objective, fit.objective);
  set(store::FitField::iterations, fit.iterations);
  set(store::FitField::evaluations, fit.evaluations);
  set(store::FitField::kolmogorov_smirnov, fit.statistics.kolmogorov_smirnov);
  set(store::FitField::anderson_darling, fit.statistics.anderson_darling);
  set(store::FitField::log_evidence, fit.log_evidence);
  set(store::FitField::max_rhat, fit.sampling.max_rhat);
  set(store::FitField::min_ess, fit.sampling.min_ess);
  set(store::FitField::divergences, fit.sampling.divergences);
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    const intervals::Estimate& estimate = fit.estimates[i];
    block.column(i, store::EstimandField::estimate)[place] = estimate.value;
    block.column(i, store::EstimandField::se)[place] = estimate.se;
    block.column(i, store::EstimandField::lower)[place] = estimate.lower;
    block.column(i, store::EstimandField::upper)[place] = estimate.upper;
    block.column(i, store::EstimandField::truth_cdf)[place] = estimate.truth_cdf;
  }
}

}  // namespace

class ScenarioRun::MethodRun {
 public:
  MethodRun(const plan::MethodPlan& plan, const ScenarioRun& scenario)
      : plan_(plan),
        plotted_(scenario.has_plots_ ? &scenario.plan_.data : nullptr),
        rows_(scenario.plan_.data, scenario.generator_.data(), plan.slots, plan.kept),
        evaluator_(rows_.data(), plan.method.model.parameters.size()),
        scorer_(plan, rows_.data()) {
    if (const std::optional<scenario::DataGenerator>& fresh = scenario.fresh_) {
      all_fresh_ = scenario::RowList(fresh->data().rows);
      fresh_rows_.emplace(*scenario.plan_.fresh, fresh->data(), plan.slots, all_fresh_);
    }
    if (plan.learning) {
      learner_.emplace(plan, rows_.data(), fresh_rows_ ? &fresh_rows_->data() : nullptr);
    } else {
      fitter_.emplace(*plan.graph, evaluator_, plan.method);
    }
    Nodes values;
    for (const truth::Truth& truth : plan.truths) {
      values.push_back(truth.value ? truth.value : plan.graph->constant(not_a_number));
    }
    truth_tape_ = &evaluator_.compile(values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      truths_.push_back(truth_tape_->result(i) + plan.truths[i].row);
    }
    if (fitter_) fitter_->set_truths(truths_);
    if (learner_) learner_->set_truths(truths_);
  }

  void fit(store::Block& block, std::size_t place) {
    rows_.load();
    evaluator_.data_changed();
    truth_tape_->run();
    const fit::Fit& fit = fitter_ ? fitter_->fit() : learn(learner_.value(), block, place);
    record(fit, block, place);
    for (std::size_t k = 0; k < fit.diagnostics.size(); ++k)
      block.score(plan_.losses.list.size() + k)[place] = fit.diagnostics[k];
    if (plan_.keeps_draws) attach_draws(block);
    for (std::size_t i = 0; i < truths_.size(); ++i) {
      block.column(i, store::EstimandField::truth)[place] = *truths_[i];
    }
    scorer_.score(block, place);
    if (plotted_ != nullptr) plot_fit(fit, block.attachments());
  }

  void finish(store::Block& block) { scorer_.finish(block); }

 private:
  const fit::Fit& learn(procedures::Learner& learner, store::Block& block, std::size_t place) {
    if (fresh_rows_) fresh_rows_->load();
    const fit::Fit& fit = learner.fit();
    std::size_t k = block.scores() - learner.scores().size();
    for (const double score : learner.scores()) block.score(k++)[place] = score;
    if (!learner.predictions().empty())
      block.attachments()[store::predictions_attachment] = std::move(learner.predictions());
    return fit;
  }

  posterior::Posterior* posterior() const {
    return fitter_ ? fitter_->posterior() : learner_.value().posterior();
  }

  void plot_fit(const fit::Fit& fit, store::Attachments& attachments) {
    plot_data::attach_plot_data(plan_, *plotted_, evaluator_, fit, posterior(), attachments);
    procedures::Predictor* const predictor =
        learner_ && usable(fit.status) ? learner_->chosen() : nullptr;
    if (predictor == nullptr) return;
    plot_data::attach_learned_plot_data(plan_, *plotted_, rows_.data(), predictor->forecast(),
                                        predictor->fitter().answers(), attachments);
  }

  void attach_draws(store::Block& block) {
    if (posterior() == nullptr) return;
    std::vector<double> draws = posterior()->draws();
    if (!draws.empty()) block.attachments()[store::draws_attachment] = std::move(draws);
  }

  const plan::MethodPlan& plan_;
  const scenario::ScenarioData* plotted_;  ///< null unless the fit is to have plot data
  scenario::MethodRows rows_;
  scenario::RowList all_fresh_;
  std::optional<scenario::MethodRows> fresh_rows_;
  graph::Evaluator evaluator_;
  std::optional<fit::Fitter> fitter_;
  std::optional<procedures::Learner> learner_;  ///< in its place, if the experiment predicts
  Scorer scorer_;
  graph::Tape* truth_tape_;
  std::vector<const double*> truths_;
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
