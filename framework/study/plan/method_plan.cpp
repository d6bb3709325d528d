#include "study/plan/method_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/errors/input_error.hpp"
#include "base/loader/plugin_call.hpp"
#include "inference/fit/single_fit.hpp"
#include "study/plan/components.hpp"
#include "study/plan/effects.hpp"
#include "study/plan/errors.hpp"
#include "study/plan/plugin_inputs.hpp"
#include "study/plan/result_key.hpp"
#include "study/plan/weights.hpp"
#include "study/scenario/open_ends.hpp"
#include "study/store/block.hpp"
#include "study/truth/divergence.hpp"

namespace thetahat::plan {
namespace {

/// A method on some of a scenario's rows. Which columns it reads is known only once it is compiled,
/// so where those have missing values a second planner starts again, without them.
class Planner {
 public:
  Planner(const experiment::Experiment& experiment, const experiment::MethodEntry& entry,
          const loader::Registry& registry, const scenario::ScenarioData& data,
          scenario::RowList kept)
      : experiment_(experiment),
        entry_(entry),
        data_(data),
        plan_{.graph = std::make_unique<Graph>(), .kept = std::move(kept)},
        scope_(data, plan_.kept, entry.known, *plan_.graph),
        loss_scope_(data.values(), *plan_.graph),
        task_{experiment, entry, data, scope_, loss_scope_},
        blank_(*plan_.graph, registry, scope_) {
    read_weights(method(), entry, data, scope_);
    if (const std::optional<Name>& cluster = data.source().cluster) read_cluster(*cluster);
    method().level = experiment.level;
    method().interval = entry.interval;
    method().input_names = estimator_columns(entry, registry, data);
    method().inputs.ordered = ordered_columns(method().input_names, data);
    method().inputs.folder = absolute(experiment.folder / ".").lexically_normal();
    blank_.set_rows(method().rows(*plan_.graph));
    for (std::size_t point = 0; point < count_candidates(entry); ++point) add_candidate(point);
    refuse_changing_length();
  }

  /// The rows that have every column which the method reads, but for one end of an interval.
  scenario::RowList complete_rows(std::vector<std::string>& lacking) const {
    scenario::RowList rows = plan_.kept;
    const fit::Method& first = candidates_[0].whole;
    Nodes inputs{first.weights, first.cluster};
    for (const fit::PluginInputs::Column& column : first.inputs.columns)
      inputs.push_back(column.values);
    const scenario::OpenEnds ends(data_, plan_.likelihood, std::move(inputs));
    ends.drop_rows_without_ends(rows, lacking);
    for (const std::size_t place : data_.given_behind(scope_.slots_read())) {
      if (ends.may_miss(place)) continue;
      const data::Column& column = data_.table().columns()[place];
      if (!std::isnan(numerics::extreme(column.values.data(), column.values.size(), false)))
        continue;
      const std::size_t before = rows.size();
      rows.keep_if(
          [&](std::size_t i) { return !std::isnan(column.values[data_.table_rows()[i]]); });
      if (rows.size() < before) lacking.push_back(column.name);
    }
    return rows;
  }

  MethodPlan finish(TrialFits& trials) {
    for (Candidate& candidate : candidates_) {
      candidate.whole.describe_row = row_describer();
      add_checks(candidate.whole);
      check_errors(candidate.whole, entry_);
      check_components(candidate.whole, entry_);
      check_levels(candidate.whole, entry_, *plan_.graph, data_, scope_.slots_read(), plan_.kept);
    }
    method() = candidates_[0].whole;
    add_declared();
    for (Candidate& candidate : candidates_) try_estimator(candidate, trials);
    method() = candidates_[0].whole;
    plan_.plot_optimizer = plot_optimizer(blank_.registry());
    plan_.keeps_draws = experiment_.replications == 1 && method().traits.gives_posterior;
    plan_.keeps_covariance = experiment_.replications == 1 && parameter_estimand_count(method()) <=
                                                                  store::most_covariance_parameters;

    plan_.slots_fitted = scope_.slots_read();
    scope_.lift_truth_guard();
    for (const experiment::Definition& truth : entry_.truth) blank_.numbers(truth.value);
    plan_.values_read = scope_.values_read();
    plan_.truths = truth::find_truths(entry_, plan_.estimands, blank_, scope_);
    plan_.slots = scope_.slots_read();
    add_losses();
    if (experiment_.predict) add_learning();
    add_null_values();
    scenario::NameSet values = loss_scope_.values_read();
    plan_.values_read.insert(values.begin(), values.end());
    values.insert(scope_.values_read().begin(), scope_.values_read().end());
    plan_.key = result_key({experiment_, entry_, data_, blank_.registry()}, plan_,
                           {values, blank_.families()});
    return std::move(plan_);
  }

 private:
  fit::Method& method() { return plan_.method; }

  bool uses_folds() const {
    return entry_.tune || (experiment_.predict && experiment_.predict->folds > 0);
  }

  bool describes_predictions() const {
    return experiment_.predict && experiment_.replications == 1;
  }

  void add_null_values() {
    scenario::ValueScope values(data_.values(), *plan_.graph);
    compiler::Compiler compiler = blank_.within(values);
    plan_.null_values = truth::null_values(experiment_.null_values, plan_.estimands, compiler);
    for (std::size_t i = 0; i < plan_.estimands.size(); ++i) {
      const graph::Bounds domain = plan_.estimands[i].domain;
      const double value = plan_.estimands[i].is_check ? not_a_number : plan_.null_values[i];
      plan_.tested_values.push_back(value > domain.lower && value < domain.upper ? value
                                                                                 : not_a_number);
    }
  }

  void add_candidate(std::size_t point) {
    Candidate& candidate = candidates_.emplace_back(Candidate{method()});
    fit::Method& whole = candidate.whole;
    compiler::Compiler compiler = blank_;
    define_tuned(candidate, point, entry_, compiler);
    choose_components(whole, entry_, compiler);
    choose_errors(whole, entry_, data_.source().cluster.has_value());
    if (is_bootstrap(entry_.interval) && !describes_predictions())
      whole.se = experiment::ErrorKind::none;
    if (whole.traits.predicts && !experiment_.predict) {
      throw InputError(entry_.estimator.name.where,
                       fmt::format("{} has nothing to predict", whole.estimator->name),
                       "add [predict] with a 'target'");
    }
    if (whole.traits.reads_values) whole.inputs.values = readable_values(scope_);

    const CodeContext context{entry_, compiler, plan_.kept.size(), data_.slots().size(),
                              experiment_.predict ? &task_ : nullptr};
    CompiledCode code = compile_code(whole, context);
    if (uses_folds()) {
      candidate.reweighted = reweighted(whole, context);
      if (describes_predictions()) candidate.reweighted->se = whole.se;
    }
    plan_.estimands = std::move(code.estimands);
    plan_.likelihood = std::move(code.likelihood);
    plan_.outcomes = std::move(code.outcomes);
    plan_.bootstrap = std::move(code.bootstrap);
  }

  /// Tells each form of the candidate what a trial shows of its estimator.
  void try_estimator(Candidate& candidate, TrialFits& trials) {
    std::vector<fit::Method*> forms{&candidate.whole};
    if (plan_.bootstrap) forms.push_back(&plan_.bootstrap->refit);
    if (candidate.reweighted) forms.push_back(&*candidate.reweighted);
    const bool is_refit = forms.back()->frequencies != candidate.whole.frequencies;
    fit::Method tried = without_errors(is_refit ? *forms.back() : candidate.whole);
    tried.prediction = nullptr;
    const TrialSetting setting{experiment_,
                               entry_,
                               data_,
                               *plan_.graph,
                               scope_.slots_read(),
                               plan_.kept,
                               candidate.whole.weights,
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

  void refuse_changing_length() const {
    if (!data_.condition_slot()) return;
    for (const model::Estimand& estimand : plan_.estimands) {
      if (!estimand.value->is_vector()) continue;
      throw InputError(entry_.where,
                       fmt::format("'{}' has a value for each row, but 'where' keeps rows that are "
                                   "known only once simulated",
                                   estimand.group),
                       "aggregate it, as with mean(...)");
    }
  }

  /// Messages about simulated data name no row, so that a study can count equal ones.
  fit::RowDescriber row_describer() const {
    const auto is_made = [&](std::size_t slot) { return slot >= data_.table().columns().size(); };
    if (data_.condition_slot() || std::ranges::any_of(scope_.slots_read(), is_made)) {
      return [](std::size_t /*row*/) { return std::string(); };
    }
    return [&data = data_, kept = plan_.kept](std::size_t row) {
      return data.table().describe_row(data.table_rows()[kept[row]]);
    };
  }

  void add_checks(fit::Method& candidate) {
    std::vector<model::DataCheck> first = scope_.checks();
    std::ranges::copy(weight_checks(candidate, data_), std::back_inserter(first));
    std::vector<model::DataCheck>& checks = candidate.model.checks;
    checks.insert(checks.begin(), first.begin(), first.end());
  }

  /// A loss that judges predictions does not judge estimates too.
  void add_losses() {
    std::vector<experiment::Definition> losses = experiment_.losses;
    std::erase_if(losses, [this](const experiment::Definition& loss) {
      const auto tunes = [&](const experiment::MethodEntry& entry) {
        return entry.tune && entry.tune->loss.text == loss.name.text;
      };
      return experiment_.predict &&
             (std::ranges::count(experiment_.predict->losses, loss.name.text, &Name::text) > 0 ||
              std::ranges::any_of(experiment_.methods, tunes));
    });
    plan_.losses = compile_losses(losses, plan_.estimands, plan_.truths,
                                  method().model.parameters.size(), blank_.within(loss_scope_));
    const Node divergence = plan_.kept.is_all() && !entry_.tune && !has_effects(method().model)
                                ? truth::divergence_from_truth(plan_.likelihood, data_, blank_)
                                : Node();
    if (divergence) {
      plan_.losses.list.push_back({"kl", "", divergence});
      plan_.slots.merge(scenario::slots_in({&divergence, 1}));
    }
  }

  /// An estimator names its own estimands when it is prepared, for which it needs no data.
  void add_declared() {
    const numerics::Buffer nothing(1);
    const std::vector<const double*> slots(data_.slots().size(), nothing.data());
    const graph::DataSet no_data{.columns = slots, .drawn = slots};
    try {
      const fit::Declarations declared =
          fit::SingleFit(method(), {*plan_.graph, no_data}).declared();
      if (method().prediction) check_losses(*method().prediction, declared.questions, task_);
      plan_.diagnostics = declared.diagnostics;
      for (const std::string& name : declared.estimands) {
        if (std::ranges::count(plan_.estimands, name, &model::Estimand::name) > 0) {
          throw InputError(entry_.estimator.name.where,
                           fmt::format("the estimand '{}' is given twice", name));
        }
        plan_.estimands.push_back({.name = name, .group = name.substr(0, name.find('['))});
      }
    } catch (const loader::PluginError& error) {
      throw InputError(
          entry_.estimator.name.where,
          fmt::format("{} cannot run this method: {}", method().estimator->name, error.what()));
    }
    if (plan_.estimands.empty() && method().model.likelihood.empty() && !method().prediction) {
      throw InputError(entry_.where, "this method estimates nothing",
                       R"-(add derive = { average = "mean(x)" }, say)-");
    }
  }

  const experiment::Experiment& experiment_;
  const experiment::MethodEntry& entry_;
  const scenario::ScenarioData& data_;
  MethodPlan plan_;
  scenario::MethodScope scope_;
  scenario::ValueScope loss_scope_;
  PredictionTask task_;
  std::vector<Candidate> candidates_;
  compiler::Compiler blank_;  ///< without the method's parameters and definitions
};

}  // namespace

MethodPlan plan_method(const experiment::Experiment& experiment,
                       const experiment::MethodEntry& entry, const loader::Registry& registry,
                       const scenario::ScenarioData& data, TrialFits& trials) {
  Planner on_all_rows(experiment, entry, registry, data, scenario::RowList(data.rows()));
  std::vector<std::string> lacking;
  scenario::RowList complete = on_all_rows.complete_rows(lacking);
  if (complete.is_all()) return on_all_rows.finish(trials);
  MethodPlan plan = Planner(experiment, entry, registry, data, std::move(complete)).finish(trials);
  plan.lacking = std::move(lacking);
  return plan;
}

}  // namespace thetahat::plan
