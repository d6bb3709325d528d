#include "study/plan/plan.hpp"
#include "study/plan/effects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <numeric>
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/numerics/hash.hpp"
#include "base/os/resources.hpp"
#include "input/experiment/keys.hpp"
#include "study/plan/review.hpp"
#include "study/plan/weights.hpp"
#include "study/truth/information_bound.hpp"

namespace thetahat::plan {
namespace {

constexpr std::size_t most_scenarios = 100'000;

/// Each column is held once as it is made, and about once more by each method that reads it.
double bytes_needed(const ScenarioPlan& plan) {
  constexpr std::size_t working_columns = 3;
  scenario::Slots made;
  std::size_t columns = 0;
  for (const MethodPlan& method : plan.methods) {
    columns += working_columns;
    for (const std::size_t slot : method.slots) {
      if (!plan.data.slots()[slot]->is_vector()) continue;  // One number, made by `draw`.
      made.insert(slot);
      ++columns;
    }
  }
  return static_cast<double>((made.size() + columns) * sizeof(double)) *
         static_cast<double>(plan.data.rows() + (plan.fresh ? plan.fresh->rows() : 0));
}

/// What a worker takes before it has any data, with the R or Python that it starts for a method.
double bytes_without_data(const ScenarioPlan& plan) {
  constexpr double of_worker = 16e6, of_program = 100e6;
  double bytes = of_worker;
  for (const MethodPlan& method : plan.methods) {
    if (method.method.traits.runs_a_program) bytes += of_program;
  }
  return bytes;
}

/// An estimator promises no errors for the estimands that it declares, so those have their
/// intervals measured only if some fit gives one.
bool aims_at_interval(std::size_t place, const MethodPlan& method) {
  const model::Estimand& estimand = method.estimands[place];
  if (estimand.is_check || estimand.is_test) return false;
  const bool has_formula = place < method.method.estimands.size() &&
                           method.method.se != experiment::ErrorKind::none &&
                           estimand.aggregates != model::Estimand::Aggregates::irregular &&
                           (estimand.value->has_parameters() || estimand.influence);
  return method.bootstrap || has_formula || estimand.se || estimand.lower || estimand.upper;
}

std::optional<std::array<double, 2>> wald_scale(const MethodPlan& method, std::size_t estimand) {
  const std::optional<graph::Bounds> domain = method.wald_scale(estimand);
  return domain ? std::optional(std::array{domain->lower, domain->upper}) : std::nullopt;
}

bool has_aic(const MethodPlan& plan) { return plan.has_aic(); }

bool has_evidence(const MethodPlan& plan) { return bool(plan.method.model.prior_outline.log_mass); }

bool has_loo(const MethodPlan& plan) { return plan.method.leaves_one_out; }

std::size_t group_of(const ScenarioPlan& plan, const MethodPlan& method,
                     bool (*competes)(const MethodPlan&)) {
  const auto is_rival = [&](const MethodPlan& other) {
    return !other.outcomes.empty() && competes(other) && other.outcomes == method.outcomes &&
           other.fixed_part == method.fixed_part && other.kept == method.kept &&
           other.rows_chosen == method.rows_chosen;
  };
  if (!is_rival(method)) return 0;
  return std::ranges::find_if(plan.methods, is_rival) - plan.methods.begin() + 1;
}

std::string argument_named(const model::Estimand& estimand, const model::Model& model) {
  if (!estimand.is_parameter || model.observations.size() != 1 || estimand.name != estimand.group)
    return "";
  for (const distributions::Argument& argument : model.observations[0].distribution->arguments()) {
    if (argument.elements[0] == estimand.value && argument.name.starts_with(estimand.name + " of "))
      return argument.name;
  }
  return "";
}

bool is_tested(const model::Estimand& estimand, const experiment::Experiment& experiment) {
  const auto is_its = [&](const experiment::Definition& null) {
    return null.name.text == estimand.name || null.name.text == estimand.group;
  };
  return estimand.is_test || estimand.p_value ||
         std::ranges::any_of(experiment.null_values, is_its) ||
         (experiment.solve && experiment.solve->estimand.text == estimand.name &&
          experiment.solve->measure.text == "rejection");
}

store::Goal goal_of(const experiment::Experiment& experiment) {
  if (!experiment.solve) return {};
  const std::vector<language::Expression>& levels = experiment.grid.back().levels;
  const auto& [estimand, measure, target] = *experiment.solve;
  return {experiment.grid.size() - 1,
          levels[0].number,
          (levels.back().number - levels[0].number) / static_cast<double>(levels.size() - 1),
          levels.size(),
          estimand.text,
          measure.text,
          target,
          std::ranges::count(experiment::keys::rising_measures, measure.text) > 0};
}

store::ReportChoice choice_of(const experiment::ReportEntry& report) {
  const auto texts = [](const std::vector<Name>& names) {
    std::vector<std::string> all;
    std::ranges::transform(names, std::back_inserter(all), &Name::text);
    return all;
  };
  return {texts(report.estimands), texts(report.measures), texts(report.methods),
          report.has_method_columns};
}

/// `compiler` reads the scenario's values.
store::Cell cell_for(const experiment::Experiment& experiment, const ScenarioPlan& plan,
                     std::size_t m, compiler::Compiler& compiler) {
  const MethodPlan& method = plan.methods[m];
  store::Cell cell{.method = experiment.methods[m].name.text,
                   .key = method.key,
                   .aic_group = group_of(plan, method, has_aic),
                   .evidence_group = group_of(plan, method, has_evidence),
                   .loo_group = group_of(plan, method, has_loo),
                   .is_hidden = experiment.methods[m].is_hidden};
  for (std::size_t i = 0; i < method.estimands.size(); ++i) {
    const Node truth = method.truths[i].value;
    cell.estimands.push_back(
        {method.estimands[i].name, method.null_values[i], aims_at_interval(i, method),
         truth && truth->is_constant(), std::nullopt, method.estimands[i].is_parameter,
         argument_named(method.estimands[i], method.method.model), wald_scale(method, i),
         method.estimands[i].is_check, method.estimands[i].is_test, 1 - experiment.level,
         is_tested(method.estimands[i], experiment), method.are_nulls_true[i]});
  }
  if (const th_optimizer* optimizer = method.method.optimizer.optimizer)
    cell.optimizer = optimizer->name;
  for (const truth::Loss& loss : method.losses.list)
    cell.scores.push_back({loss.measure, loss.estimand});
  for (const std::string& name : method.diagnostics)
    cell.scores.push_back({name, "", store::ScoreEntry::Role::diagnostic});
  if (method.method.leaves_one_out) {
    for (const char* name : store::loo_scores)
      cell.scores.push_back({name, "", store::ScoreEntry::Role::loo});
  }
  if (method.learning) {
    cell.scores.insert(cell.scores.end(), method.learning->scores.begin(),
                       method.learning->scores.end());
    cell.outcomes = method.method.prediction->labels;
  }
  cell.effects = effect_entries(method.method, experiment.replications == 1);
  if (experiment.replications == 1 || !method.is_plain) return cell;

  const std::vector<double> bounds =
      truth::information_bounds({experiment, experiment.methods[m], plan.data, compiler.registry()},
                                method.estimands, method.truths, method.slots_fitted, method.kept);
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (std::isfinite(bounds[i])) cell.estimands[i].least_variance = bounds[i];
  }
  return cell;
}

/// The grid's, then each column of `by`.
std::vector<std::string> factor_names(const experiment::Experiment& experiment) {
  std::vector<std::string> names;
  for (const experiment::Factor& factor : experiment.grid) names.push_back(factor.name.text);
  for (const experiment::DataSource& source : experiment.sources) {
    if (!source.by) continue;
    const auto same = std::ranges::find(names, source.by->text);
    if (same - names.begin() < std::ssize(experiment.grid)) {
      throw InputError(source.by->where,
                       fmt::format("'{}' is both a factor and the column of 'by'", source.by->text),
                       "rename the factor");
    }
    if (same == names.end()) names.push_back(source.by->text);
  }
  return names;
}

}  // namespace

ScenarioPlan::ScenarioPlan(const experiment::Experiment& experiment,
                           const loader::Registry& registry, const scenario::Scenario& scenario,
                           TrialFits& trials)
    : data(experiment, registry, scenario) {
  if (experiment.predict && experiment.predict->rows) {
    fresh = std::make_unique<scenario::ScenarioData>(experiment, registry, scenario, true);
  }
  for (const experiment::MethodEntry& entry : experiment.methods) {
    methods.push_back(plan_method({experiment, entry, registry, data, methods}, trials));
  }
}

Plan::Plan(experiment::Experiment experiment, const loader::Registry& registry)
    : experiment_(std::move(experiment)),
      registry_(registry),
      catalogue_{experiment_.title, experiment_.level, experiment_.replications,
                 factor_names(experiment_)} {
  catalogue_.predicts = experiment_.predict.has_value();
  catalogue_.tests_null = !experiment_.null_values.empty();
  catalogue_.goal = goal_of(experiment_);
  catalogue_.report = choice_of(experiment_.report);
  const errors::WarningRecord record;
  Review review(experiment_, registry);
  const std::size_t stride = std::max<std::size_t>(catalogue_.goal.levels, 1);
  for (const experiment::DataSource& source : experiment_.sources) {
    const scenario::SourceTable& table = tables_.emplace_back(experiment_, source, registry);
    scenario::RowGrouper grouper(table, registry_);
    for (std::size_t point = 0; point < scenario::grid_size(experiment_.grid); point += stride) {
      std::ranges::move(scenarios_at(table, point, grouper), std::back_inserter(scenarios_));
      review.add_read(scenario::ScenarioValues(experiment_, registry_, point),
                      grouper.values_read());
      if (scenarios_.size() > most_scenarios) {
        throw InputError(source.by.value_or(Name()).where,
                         "these groups make more than 100,000 scenarios",
                         "group by a column with fewer levels, or keep some of them with 'where'");
      }
    }
  }
  for (const scenario::Scenario& scenario : scenarios_) {
    catalogue_.scenarios.push_back(examine(scenario, review));
    if (experiment_.solve) catalogue_.scenarios.back().setting = catalogue_.scenarios.size() - 1;
  }
  review.finish();
  if (experiment_.solve) {
    // A mistake at these two levels is likely to be one at many, as in rows = "n/2".
    settings_ = scenarios_;
    for (const std::size_t level : {1UL, stride - 1}) {
      Review of_level(experiment_, registry);
      examine(at_level(0, level), of_level);
    }
  }
  catalogue_.warnings = record.warnings();
}

std::vector<scenario::Scenario> Plan::scenarios_at(const scenario::SourceTable& table,
                                                   std::size_t point,
                                                   scenario::RowGrouper& grouper) const {
  std::vector<scenario::Scenario> groups;
  for (const auto& group : grouper.at(scenario::ScenarioValues(experiment_, registry_, point)))
    groups.push_back({&table, point, group});
  const bool are_counts = are_weights_counts(experiment_, registry_, groups);
  for (scenario::Scenario& group : groups) group.are_weights_counts = are_counts;
  return groups;
}

scenario::Scenario Plan::at_level(std::size_t setting, std::size_t level) const {
  const scenario::Scenario& first = settings_.at(setting);
  scenario::RowGrouper grouper(*first.table, registry_);
  for (const scenario::Scenario& each : scenarios_at(*first.table, first.point + level, grouper)) {
    if (each.group->label == first.group->label) return each;
  }
  const experiment::Factor& factor = experiment_.grid.back();
  throw InputError(factor.name.where,
                   fmt::format("at {} = {}, 'where' leaves the group '{}' no row", factor.name.text,
                               factor.labels[level], first.group->label));
}

void Plan::add_levels(const Levels& levels) {
  Review unused(experiment_, registry_);
  for (const auto& [setting, level] : levels) {
    std::vector<store::ScenarioEntry>& entries = catalogue_.scenarios;
    const auto order = [](const store::ScenarioEntry& entry) {
      return std::pair(entry.setting, entry.level);
    };
    const auto place = std::ranges::lower_bound(entries, std::pair(setting, level), {}, order);
    if (place != entries.end() && order(*place) == std::pair(setting, level)) continue;
    const scenario::Scenario scenario = at_level(setting, level);
    store::ScenarioEntry entry = examine(scenario, unused);
    entry.setting = setting;
    entry.level = level;
    scenarios_.insert(scenarios_.begin() + (place - entries.begin()), scenario);
    entries.insert(place, std::move(entry));
  }
}

store::ScenarioEntry Plan::examine(const scenario::Scenario& scenario, Review& review) {
  const ScenarioPlan plan(experiment_, registry_, scenario, trials_);
  if (const std::optional<Name>& file = plan.data.source().file;
      file && plan.data.table_rows().size() == 0) {
    throw InputError(file->where, "no line of this file names the columns in use");
  }
  require_memory(plan);
  for (std::size_t m = 0; m < plan.methods.size(); ++m) {
    if (plan.methods[m].runs_a_program) running_programs_.insert(m);
  }
  review.add(plan);
  return entry_for(scenario, plan, review);
}

store::ScenarioEntry Plan::entry_for(const scenario::Scenario& scenario, const ScenarioPlan& plan,
                                     Review& review) const {
  const experiment::DataSource& source = plan.data.source();
  store::ScenarioEntry entry{.source = source.name};
  const std::vector<std::size_t> levels = scenario::levels_at(experiment_.grid, scenario.point);
  for (std::size_t k = 0; k < catalogue_.factors.size(); ++k) {
    const bool is_group = source.by && source.by->text == catalogue_.factors[k];
    entry.levels.push_back(k < levels.size() ? experiment_.grid[k].labels[levels[k]]
                           : is_group        ? scenario.group->label
                                             : "");
  }

  Graph graph;
  scenario::ValueScope scope(plan.data.values(), graph);
  compiler::Compiler compiler(graph, registry_, scope);
  for (std::size_t m = 0; m < plan.methods.size(); ++m) {
    entry.cells.push_back(cell_for(experiment_, plan, m, compiler));
    // A fit that was stored without its plot data will not do for one with it.
    std::string& key = entry.cells.back().key;
    if (has_plots(catalogue_.scenarios.size()))
      key = numerics::hash_text(key.append(store::plot_data_attachment));
  }
  review.add_read(plan.data.values(), scope.values_read());
  return entry;
}

void Plan::require_memory(const ScenarioPlan& plan) {
  static const double of_process = os::memory_of_one_process();
  static const double of_run = os::available_memory();
  const double bytes = bytes_needed(plan);
  if (bytes > of_process) {
    const experiment::DataSource& source = plan.data.source();
    throw InputError(
        source.rows ? source.rows->where : source.where,
        fmt::format("one data set needs about {:.1f} GB of memory, and there is {:.1f} GB",
                    bytes / 1e9, of_process / 1e9),
        "use fewer rows or columns");
  }
  const double workers = of_run / (bytes + bytes_without_data(plan));
  most_workers_ = std::clamp<std::size_t>(static_cast<std::size_t>(workers), 1, most_workers_);
}

}  // namespace thetahat::plan
