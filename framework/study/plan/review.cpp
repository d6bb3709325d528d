#include "study/plan/review.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/scenario/names_read.hpp"
#include "study/truth/links.hpp"

namespace thetahat::plan {
namespace {

std::vector<std::string> listed(const scenario::NameSet& names) {
  return {names.begin(), names.end()};
}

void warn_of_other_rows(const experiment::Experiment& experiment, const ScenarioPlan& plan) {
  const MethodPlan* first = nullptr;
  for (const MethodPlan& method : plan.methods) {
    const experiment::MethodEntry& entry = experiment.methods[&method - plan.methods.data()];
    // Whoever chooses a method's rows, or has it for a step, does not mean to compare it.
    if (method.method.model.likelihood.empty() || !method.is_plain || entry.condition ||
        entry.is_hidden)
      continue;
    if (first == nullptr) first = &method;
    if (method.kept == first->kept) continue;
    const auto name = [&](const MethodPlan* one) {
      return experiment.methods[one - plan.methods.data()].name.text;
    };
    errors::log_warning(text::printable(fmt::format(
        "'{}' and '{}' are fitted to different rows, so their AICs cannot be compared; keep the "
        "same rows for both with 'where'",
        name(first), name(&method))));
  }
}

void warn_of_links(const experiment::MethodEntry& entry, const scenario::NameSet& parameters) {
  if (parameters.empty()) return;
  errors::log_warning(text::printable(fmt::format(
      "the method '{}' takes the truth of {} by name, but through another link than is simulated; "
      "if that is meant, say so in 'truth'",
      entry.name.text, text::list_of(listed(parameters)))));
}

}  // namespace

void Review::add(const ScenarioPlan& plan) {
  const scenario::ScenarioData& data = plan.data;
  add_read(data.values(), data.values_read());
  for (const std::string& name : data.values().names()) values_.insert(name);
  for (const auto& [name, made] : data.made()) {
    if (made.is_drawn) values_.insert(name);
  }
  for (std::size_t m = 0; m < plan.methods.size(); ++m) {
    const MethodPlan& method = plan.methods[m];
    add_read(data.values(), method.values_read);
    if (!data.table().columns().empty()) {
      Missing& missing = missing_[{&data.source(), data.point(), m}];
      missing.rows += method.rows_wanted;
      missing.dropped += method.rows_wanted - method.kept.size();
      missing.columns.insert(method.lacking.begin(), method.lacking.end());
    }
    for (const truth::Loss& loss : method.losses.list) losses_compiled_.insert(loss.measure);
    loss_errors_.insert(method.losses.errors.begin(), method.losses.errors.end());
    for (const model::Estimand& each : method.estimands) estimands_.insert({each.name, each.group});
    if (experiment_.solve && !experiment_.methods[m].is_hidden)
      add_goal(*experiment_.solve, method);
    if (experiment_.replications > 1) warn_of_truths(experiment_.methods[m], method, data);
  }
  warn_of_other_rows(experiment_, plan);
  has_random_data_ |= data.is_random();
}

void Review::add_read(const scenario::ScenarioValues& values, const scenario::NameSet& names) {
  values_read_.merge(values.with_dependencies(names));
}

void Review::warn_of_truths(const experiment::MethodEntry& entry, const MethodPlan& method,
                            const scenario::ScenarioData& data) const {
  if (!entry.has_truths || entry.is_hidden) return;
  scenario::NameSet with, without, by_name;
  std::vector<const model::Estimand*> lacking;
  for (std::size_t i = 0; i < method.estimands.size(); ++i) {
    const model::Estimand& estimand = method.estimands[i];
    const bool is_setting = method.learning && !estimand.value;  // tuned, or a bandwidth
    if (method.truths[i].value) with.insert(estimand.group);
    if (!method.truths[i].value && !method.truths[i].is_false && !is_setting)
      lacking.push_back(&estimand);
    if (method.truths[i].is_by_name && estimand.is_parameter) by_name.insert(estimand.group);
  }
  for (const model::Estimand* estimand : lacking)
    without.insert(with.contains(estimand->group) ? estimand->name : estimand->group);
  if (!without.empty()) {
    errors::log_warning(text::printable(fmt::format(
        "the method '{}' has no truth for {}, and so no bias or coverage; give one in 'truth'",
        entry.name.text, text::list_of(listed(without)))));
  }
  const scenario::NameSet simulated = scenario::families_in(data.source().simulate, registry_);
  const scenario::NameSet fitted = scenario::families_in(entry.model, registry_);
  if (by_name.empty() || simulated.empty()) return;
  if (std::ranges::includes(simulated, fitted)) {
    warn_of_links(entry, truth::truths_through_other_links(method.likelihood, method.estimands,
                                                           method.truths, data, registry_));
    return;
  }
  errors::log_warning(text::printable(fmt::format(
      "the method '{}' takes the truth of {} by name, but it fits another family ({}) than is "
      "simulated ({}); if that is meant, say so in 'truth'",
      entry.name.text, text::list_of(listed(by_name)), text::list_of(listed(fitted)),
      text::list_of(listed(simulated)))));
}

/// TOML gives a key to the table above it, so `seed = 1` written too low becomes a constant.
void Review::refuse_misplaced_settings() const {
  for (const experiment::Definition& constant : experiment_.constants) {
    const std::string& name = constant.name.text;
    if (name != "seed" && name != "level" && name != "replications" && name != "timeout") continue;
    if (values_read_.contains(name) || estimands_.contains(name)) continue;
    throw InputError(constant.name.where,
                     fmt::format("here '{}' is only a constant, which nothing uses", name),
                     "to set it for the experiment, move it above the first [table]");
  }
}

void Review::require_estimand(const Name& name) const {
  if (estimands_.contains(name.text)) return;
  throw InputError(name.where, fmt::format("no method estimates '{}'", name.text),
                   text::suggest(name.text, listed(estimands_)));
}

void Review::add_goal(const experiment::SolveEntry& goal, const MethodPlan& method) {
  const std::string& measure = goal.measure.text;
  for (const std::size_t i : truth::estimands_named(method.estimands, goal.estimand.text)) {
    const model::Estimand& estimand = method.estimands[i];
    const bool needs_truth = measure == "coverage" || measure.ends_with("mse");
    const bool needs_error =
        !measure.ends_with("mse") && measure != "variance" && measure != "empirical_se";
    const bool may_have_error = !method.method.model.parameters.empty() || method.bootstrap ||
                                i >= method.method.estimands.size() || estimand.nodes().size() > 1;
    const char* const fault =
        estimand.name != goal.estimand.text          ? "it is an array; name one element"
        : estimand.is_test && measure != "rejection" ? "a test's only measure is 'rejection'"
        : needs_truth && !method.truths[i].value     ? "it has no truth"
        : needs_error && !may_have_error             ? "it has no error, interval or p-value"
                                                     : "";
    if (!goal_fault_ || *fault == '\0') goal_fault_ = fault;
  }
}

void Review::check_goal(const experiment::SolveEntry& goal) const {
  require_estimand(goal.estimand);
  if (goal_fault_ == "") return;
  throw InputError(
      goal.estimand.where,
      fmt::format("no method gives the {} of '{}'", goal.measure.text, goal.estimand.text),
      goal_fault_.value_or("only hidden methods estimate it"));
}

void Review::finish() const {
  for (const auto& [place, missing] : missing_) {
    scenario::warn_of_missing(
        "the method '" + experiment_.methods[std::get<2>(place)].name.text + "'", missing.dropped,
        missing.rows, listed(missing.columns));
  }
  for (const auto& [loss, error] : loss_errors_) {
    if (!losses_compiled_.contains(loss)) std::rethrow_exception(error);
  }
  refuse_misplaced_settings();
  for (const experiment::Factor& factor : experiment_.grid) {
    if (values_read_.contains(factor.name.text)) continue;
    throw InputError(factor.name.where,
                     fmt::format("nothing uses the factor '{}'", factor.name.text),
                     "its scenarios would all be the same: use it in the data or a method, or "
                     "remove it");
  }
  for (const experiment::MethodEntry& method : experiment_.methods) {
    for (const Name& name : method.known) {
      if (values_.contains(name.text)) continue;
      throw InputError(name.where,
                       fmt::format("'{}' is no constant, factor or drawn value", name.text),
                       text::suggest(name.text, listed(values_)));
    }
  }
  for (const experiment::Definition& entry : experiment_.null_values) require_estimand(entry.name);
  for (const Name& name : experiment_.report.estimands) require_estimand(name);
  if (experiment_.solve) check_goal(*experiment_.solve);
  if (experiment_.replications > 1 && !has_random_data_) {
    errors::log_warning(
        "nothing is simulated, so every replication has the same data; add 'simulate' to the data, "
        "or remove 'replications'");
  }
}

}  // namespace thetahat::plan
