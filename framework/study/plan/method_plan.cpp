#include "study/plan/method_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/loader/plugin_call.hpp"
#include "inference/fit/single_fit.hpp"
#include "study/plan/components.hpp"
#include "study/plan/declared.hpp"
#include "study/plan/effects.hpp"
#include "study/plan/errors.hpp"
#include "study/plan/fingerprints.hpp"
#include "study/plan/judging.hpp"
#include "study/plan/own_rows.hpp"
#include "study/plan/plugin_inputs.hpp"
#include "study/plan/result_key.hpp"
#include "study/plan/series_checks.hpp"
#include "study/plan/stages/imputation.hpp"
#include "study/plan/stages/stacking.hpp"
#include "study/plan/test_code.hpp"
#include "study/plan/weights.hpp"
#include "study/scenario/data_sets.hpp"
#include "study/scenario/open_ends.hpp"
#include "study/store/block.hpp"
#include "study/truth/divergence.hpp"

namespace thetahat::plan {
namespace {

/// A method on some of a scenario's rows. Which columns it reads is known only once it is compiled,
/// so where those have missing values a second planner starts again, without them.
class Planner {
 public:
  Planner(const MethodSetting& setting, RowList kept)
      : setting_(setting),
        experiment_(setting.experiment),
        entry_(setting.entry),
        data_(setting.data),
        plan_{.graph = std::make_unique<Graph>(), .kept = std::move(kept)},
        own_rows_(setting, plan_),
        scope_(data_, plan_.kept, entry_.known, *plan_.graph),
        reader_(setting, scope_, *plan_.graph, plan_.on_data, false),
        resample_reader_(setting, scope_, *plan_.graph, plan_.on_resample, true),
        loss_scope_(data_.values(), *plan_.graph),
        task_{experiment_, entry_, data_, scope_, loss_scope_, plan_.on_data},
        blank_(*plan_.graph, setting.registry, reader_) {
    own_rows_.allow_lags(scope_);
    read_weights(method(), entry_, data_, scope_);
    add_own_weights(method(), entry_, blank_);
    if (const std::optional<Name>& cluster = data_.source().cluster) read_cluster(*cluster);
    method().level = experiment_.level;
    method().interval = entry_.interval;
    method().input_names = estimator_columns(entry_, setting.registry, data_);
    method().inputs.ordered = ordered_columns(method().input_names, data_);
    method().inputs.folder = absolute(experiment_.folder / ".").lexically_normal();
    blank_.set_rows(method().rows(*plan_.graph));
    for (std::size_t point = 0; point < count_candidates(entry_); ++point) add_candidate(point);
    complete_ = plan_.kept;
    own_rows_.leave_out_missing(candidates_[0].whole, scope_, code_.all, complete_, plan_.lacking);
    refuse_changing_length();
  }

  const MethodPlan& unfinished() const { return plan_; }
  /// Those of its rows that are not known to lack something that it reads.
  const RowList& complete_rows() const { return complete_; }

  MethodPlan finish(TrialFits& trials, std::optional<ImputationPlan> imputation) {
    plan_.imputation = std::move(imputation);
    set_rows();
    for (Candidate& candidate : candidates_) check(candidate.whole);
    method() = candidates_[0].whole;
    add_declared();
    for (Candidate& candidate : candidates_) try_estimator(candidate, trials);
    method() = candidates_[0].whole;
    if (!has_influences(method())) plan_.on_data.linearised.clear();
    plan_.plot_optimizer = plot_optimizer(blank_.registry());
    plan_.keeps_draws = experiment_.replications == 1 && method().traits.gives_posterior;
    plan_.keeps_covariance = experiment_.replications == 1 && parameter_estimand_count(method()) <=
                                                                  store::most_covariance_parameters;
    if (!plan_.kept.is_all() || plan_.on_data.rows.condition || !setting_.imputed.empty() ||
        entry_.keeps_missing)
      plan_.level_checks = scope_.level_checks();

    add_truths(plan_, setting_, blank_, scope_);
    add_losses(plan_, setting_, blank_.within(loss_scope_), blank_);
    if (predicts()) add_learning();
    add_tests(plan_, setting_);
    add_null_values(plan_, setting_, blank_);
    judge_nulls(plan_, code_.restrictions);
    check_stacking(plan_, code_.fitted, setting_);
    add_sources();
    if (plan_.bootstrap) complete_resampling(plan_.bootstrap->resampling);
    add_key();
    return std::move(plan_);
  }

 private:
  fit::Method& method() { return plan_.method; }

  bool predicts() const { return experiment_.predicts_by(entry_); }
  bool uses_folds() const {
    return entry_.tune || (predicts() && experiment_.predict.value().folds > 0);
  }
  bool describes_predictions() const { return predicts() && experiment_.replications == 1; }

  void add_candidate(std::size_t point) {
    Candidate& candidate = candidates_.emplace_back(Candidate{method()});
    fit::Method& whole = candidate.whole;
    compiler::Compiler compiler = blank_;
    define_tuned(candidate, point, entry_, compiler);
    choose_components(whole, entry_, compiler);
    choose_errors(whole, entry_, data_.source().cluster.has_value());
    if (is_bootstrap(entry_.interval) && !describes_predictions())
      whole.se = experiment::ErrorKind::none;
    if (whole.traits.predicts && !predicts()) {
      throw InputError(entry_.estimator.name.where,
                       fmt::format("{} has nothing to predict", whole.estimator->name),
                       entry_.is_hidden ? "remove 'hidden'" : "add [predict] with a 'target'");
    }
    if (whole.traits.reads_values) whole.inputs.values = readable_values(scope_);

    declared_.reset();
    const CodeContext context{entry_,
                              compiler,
                              plan_.kept.size(),
                              data_.slots().size(),
                              predicts() ? &task_ : nullptr,
                              data_,
                              reader_,
                              resample_reader_,
                              declared_};
    code_ = compile_code(whole, context);
    if (uses_folds()) {
      candidate.reweighted = reweighted(whole, context, Refit::fold);
      if (describes_predictions() && !whole.is_stacked) candidate.reweighted->se = whole.se;
    }
    if (entry_.is_refitted && !entry_.tune && !entry_.impute && !has_effects(whole.model))
      add_refit(whole, context);
    plan_.estimands = code_.estimands;
    plan_.likelihood = code_.likelihood;
    plan_.outcomes = entry_.impute ? "" : code_.outcomes;
    plan_.fixed_part = code_.fixed_part;
    plan_.bootstrap = std::move(code_.bootstrap);
  }

  /// A cluster that is drawn twice would count as one in a sandwich.
  void add_refit(const fit::Method& whole, const CodeContext& context) {
    const auto can_be_refitted = [this](const experiment::TestEntry& test) {
      return test.restrictions || setting_.earlier[test.against.place].refit;
    };
    plan_.refit_has_errors = entry_.has_errors_read && !is_bootstrap(entry_.interval) &&
                             plan_.on_data.results.empty() &&
                             !(whole.cluster && uses_scores(whole.se)) &&
                             std::ranges::all_of(entry_.tests, can_be_refitted);
    plan_.refit = reweighted(whole, context,
                             plan_.refit_has_errors ? Refit::stage_with_errors : Refit::stage);
  }

  void set_rows() {
    plan_.slots_fitted = scope_.slots_read();
    plan_.slots_fitted.insert(own_rows_.scope().slots_read().begin(),
                              own_rows_.scope().slots_read().end());
    plan_.slots = data_.with_masks(plan_.slots_fitted);
    plan_.completeness = own_rows_.completeness();
    plan_.on_data.rows = row_choice(data_, plan_.slots, plan_.kept, own_rows_.condition());
    if (plan_.refit || plan_.bootstrap || uses_folds()) {
      plan_.on_resample.rows =
          row_choice(data_, plan_.slots, plan_.kept, own_rows_.condition_in_resample());
      plan_.on_resample.rows.columns.insert(data_.slots().size());
    }
    for (Form* form : {&plan_.on_data, &plan_.on_resample}) {
      if (!form->rows.condition) continue;
      for (const std::size_t k : results_in({&form->rows.condition, 1}, data_.slots().size()))
        form->results[k].is_used = true;
    }
    const fit::Method& first = candidates_[0].whole;
    plan_.rows_chosen =
        fingerprint(own_rows_.condition()) + (entry_.weights ? fingerprint(first.weights) : "");
    plan_.is_plain = plan_.rows_chosen.empty() && plan_.on_data.results.empty() &&
                     !entry_.keeps_missing && !entry_.impute;
    if (!plan_.on_data.results.empty())
      plan_.all_rows = design_of_all_rows(first, data_, *plan_.graph);
  }

  void check(fit::Method& candidate) {
    candidate.describe_row = row_describer();
    std::vector<model::DataCheck> first = own_rows_.scope().checks();
    std::ranges::copy(scope_.checks(), std::back_inserter(first));
    std::ranges::copy(weight_checks(candidate, data_), std::back_inserter(first));
    candidate.model.checks.insert(candidate.model.checks.begin(), first.begin(), first.end());
    check_errors(candidate, entry_);
    require_whole_series(code_.all, candidate, setting_, scope_);
    check_components(candidate, entry_);
    graph::RowChoice rows = plan_.on_data.rows;
    if (rows.condition && !results_in({&rows.condition, 1}, data_.slots().size()).empty())
      rows.condition = plan_.completeness;
    check_levels(candidate, entry_, *plan_.graph, data_, plan_.slots, rows);
  }

  /// Tells each form of the candidate what a trial shows of its estimator.
  void try_estimator(Candidate& candidate, TrialFits& trials) {
    std::vector<fit::Method*> forms{&candidate.whole};
    if (plan_.bootstrap) forms.push_back(&plan_.bootstrap->refit);
    if (plan_.refit) forms.push_back(&*plan_.refit);
    if (candidate.reweighted) forms.push_back(&*candidate.reweighted);
    const bool is_refit = forms.back()->frequencies != candidate.whole.frequencies;
    fit::Method tried = without_errors(is_refit ? *forms.back() : candidate.whole);
    tried.prediction = nullptr;
    const TrialSetting setting{setting_, plan_,
                               blank_.registry().estimator(entry_.estimator.name).is_bundled};
    const TrialFindings findings = trials.of(tried, is_refit, setting);
    check_findings(candidate.whole, findings, setting);
    for (fit::Method* form : forms) {
      form->writes_rows_out = !findings.takes_weights;
      form->has_own_objective = findings.has_own_objective;
    }
  }

  void add_learning() {
    const bool has_divergence =
        std::ranges::count(plan_.losses.list, "kl", &truth::Loss::measure) > 0;
    plan_.learning = plan_learning(std::move(candidates_), plan_.estimands, has_divergence, task_);
    plan_.truths.resize(plan_.estimands.size());
    if (const Node divergence = method().prediction->divergence) {
      for (const std::size_t slot : scenario::slots_in({&divergence, 1})) {
        if (slot < data_.slots().size()) plan_.slots.insert(slot);
      }
    }
  }

  /// Only the methods that use the clusters lose the rows that lack one.
  void read_cluster(const Name& name) {
    const loader::EstimatorTraits traits(
        *blank_.registry().estimator(entry_.estimator.name).descriptor);
    const bool is_used = uses_folds() || errors_use_clusters(entry_, traits);
    scenario::MethodScope unread(data_, plan_.kept, {}, *plan_.graph);
    const compiler::Value cluster = (is_used ? scope_ : unread).column(name);
    if (is_used) method().cluster = cluster.nodes[0];
  }

  bool has_fixed_rows() const {
    return !data_.condition_slot() && !own_rows_.condition() && data_.population() == nullptr;
  }

  void refuse_changing_length() const {
    if (has_fixed_rows()) return;
    for (const auto* list : {&code_.estimands, &code_.late_estimands}) {
      for (const model::Estimand& estimand : *list) {
        if (!estimand.value->is_vector()) continue;
        throw InputError(entry_.where,
                         fmt::format("'{}' has a value for each row, but which rows there are is "
                                     "known only once simulated",
                                     estimand.group),
                         "aggregate it, as with mean(...)");
      }
    }
  }

  /// Messages about simulated data name no row, so that a study can count equal ones.
  fit::RowDescriber row_describer() const {
    const auto is_made = [&](std::size_t slot) { return slot >= data_.table().columns().size(); };
    if (!has_fixed_rows() || data_.table().columns().empty() ||
        std::ranges::any_of(plan_.slots_fitted, is_made)) {
      return [](std::size_t /*row*/) { return std::string(); };
    }
    return [&data = data_, kept = plan_.kept](std::size_t row) {
      return data.table().describe_row(data.table_rows()[kept[row]]);
    };
  }

  void add_declared() {
    try {
      if (!declared_ || candidates_.size() > 1 || predicts())
        declared_ = declarations_of(method(), *plan_.graph,
                                    data_.slots().size() + plan_.on_data.results.size());
    } catch (const loader::PluginError& error) {
      refuse_estimator(entry_, error);
    }
    if (method().prediction) check_losses(*method().prediction, declared_->questions, task_);
    plan_.diagnostics = declared_->diagnostics;
    if (!declared_->tests.empty()) check_test_of_clusters(method(), entry_, data_.source().cluster);
    add_declared_estimands(plan_, *declared_, code_.late_estimands, entry_);
    if (plan_.estimands.empty() && method().model.likelihood.empty() &&
        !method().traits.has_own_likelihood && !method().prediction && entry_.tests.empty()) {
      throw InputError(entry_.where,
                       entry_.impute ? "this method has no estimate that can be pooled"
                                     : "this method estimates nothing",
                       R"-(add derive = { average = "mean(x)" }, say)-");
    }
  }

  void add_sources() {
    plan_.runs_a_program = method().traits.runs_a_program;
    plan_.files_loaded = {method().inputs.files_loaded};
    const auto add = [this](const MethodPlan& source) {
      plan_.source_keys.push_back(source.key);
      plan_.runs_a_program = plan_.runs_a_program || source.runs_a_program;
      plan_.files_loaded.insert(source.files_loaded.begin(), source.files_loaded.end());
    };
    for (const procedures::EarlierResult& result : plan_.on_data.results)
      add(setting_.earlier[result.method]);
    for (const procedures::Test& test : plan_.tests) {
      if (test.against) add(setting_.earlier[*test.against]);
    }
    if (plan_.imputation) std::ranges::for_each(plan_.imputation->imputers, add);
  }

  void complete_resampling(procedures::Resampling& resampling) const {
    resampling.may_fork = !plan_.runs_a_program;
    if (!plan_.on_data.results.empty()) resampling.design = plan_.all_rows;
    for (std::size_t i = 0; i < plan_.estimands.size() - plan_.tests.size(); ++i) {
      if (plan_.estimands[i].p_value) resampling.own_p_values.insert(i);
      if (plan_.estimands[i].is_test) resampling.tests.insert(i);
    }
  }

  void add_key() {
    plan_.on_data.rows.columns.merge(row_choice(data_, plan_.slots, plan_.kept).columns);
    plan_.on_data.rows.kept = plan_.on_resample.rows.kept = nullptr;
    NamesUsed used{loss_scope_.values_read(), blank_.families()};
    used.values.insert(own_rows_.scope().values_read().begin(),
                       own_rows_.scope().values_read().end());
    plan_.values_read.insert(used.values.begin(), used.values.end());
    used.values.insert(scope_.values_read().begin(), scope_.values_read().end());
    used.families.insert(own_rows_.families().begin(), own_rows_.families().end());
    plan_.key = result_key({experiment_, entry_, data_, blank_.registry()}, plan_, used);
  }

  const MethodSetting& setting_;
  const experiment::Experiment& experiment_;
  const experiment::MethodEntry& entry_;
  const scenario::ScenarioData& data_;
  MethodPlan plan_;
  OwnRows own_rows_;
  scenario::MethodScope scope_;
  StageReader reader_, resample_reader_;
  scenario::ValueScope loss_scope_;
  PredictionTask task_;
  std::vector<Candidate> candidates_;
  compiler::Compiler blank_;  ///< without the method's parameters and definitions
  CompiledCode code_;         ///< of the last candidate
  std::optional<fit::Declarations> declared_;
  RowList complete_;
};

}  // namespace

std::optional<graph::Bounds> MethodPlan::wald_scale(std::size_t estimand) const {
  if (stores_p_values() || std::isnan(tested_values[estimand]) || estimands[estimand].p_value)
    return std::nullopt;
  return method.interval == experiment::IntervalKind::wald ? graph::Bounds()
                                                           : estimands[estimand].domain;
}

MethodPlan plan_method(MethodSetting setting, TrialFits& trials) {
  std::optional<ImputationPlan> imputation;
  if (setting.entry.impute)
    setting.imputed = imputation.emplace(plan_imputers(setting, trials)).slots;
  Planner on_all_rows(setting, RowList(setting.data.rows()));
  const std::size_t rows_wanted = on_all_rows.unfinished().kept.size();
  const std::vector<std::string> lacking = on_all_rows.unfinished().lacking;
  MethodPlan plan =
      on_all_rows.complete_rows().size() == rows_wanted
          ? on_all_rows.finish(trials, std::move(imputation))
          : Planner(setting, on_all_rows.complete_rows()).finish(trials, std::move(imputation));
  plan.rows_wanted = rows_wanted;
  plan.lacking = lacking;
  return plan;
}

}  // namespace thetahat::plan
