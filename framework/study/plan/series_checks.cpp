#include "study/plan/series_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "input/experiment/method_keys.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/across_rows/series.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/expression_options.hpp"
#include "study/scenario/sampled_series.hpp"

namespace thetahat::plan {
namespace {

constexpr const char* take_whole_series =
    "to take whole series, name the data's 'cluster' and give that column as 'by'";

/// What would take some of the method's rows without the others, and where it is asked for.
std::optional<Name> resampling_of(const MethodSetting& setting) {
  using experiment::IntervalKind;
  const experiment::MethodEntry& entry = setting.entry;
  const experiment::Experiment& experiment = setting.experiment;
  if (entry.interval == IntervalKind::percentile || entry.interval == IntervalKind::bca)
    return Name{"a bootstrap that resamples rows", entry.interval_where};
  if (entry.tune) return Name{"the folds of 'tune'", entry.where};
  if (experiment.predicts_by(entry) && experiment.predict.value().folds > 0)
    return Name{"the folds of [predict]", experiment.predict.value().target.where};
  if (entry.is_refitted) return Name{"the resamples or folds of a later method", entry.where};
  return std::nullopt;
}

}  // namespace

bool has_lags(const experiment::MethodEntry& entry, const loader::Registry& registry) {
  const experiment::MethodCode code = code_of(entry);
  const auto lags = [](const language::Expression& expression) { return calls(expression, "lag"); };
  bool found = false;
  for (const auto* list :
       {&code.row_choices, &code.expressions, &code.restrictions, &code.truths}) {
    for (const language::Expression* expression : *list) found = found || lags(*expression);
  }
  for (const language::Statements* statements : code.statements)
    found = found || std::ranges::any_of(*statements, lags, &language::Statement::value);
  for (const experiment::DeriveEntry* derived : code.derived) {
    found = found || lags(derived->estimate);
    for (const auto* part :
         {&derived->se, &derived->lower, &derived->upper, &derived->df, &derived->p_value})
      found = found || (*part && lags(**part));
  }
  for (const auto& option : model::expression_options(entry.estimator, registry))
    found = found || lags(option.second);
  return found;
}

void require_whole_series(NodeSpan code, const fit::Method& method, const MethodSetting& setting,
                          compiler::Scope& scope) {
  const experiment::MethodEntry& entry = setting.entry;
  const Nodes series = graph::ordered_groups(code);
  if (series.empty()) return;
  if (setting.data.population() != nullptr)
    scenario::require_whole_series(code, setting.data, entry.where);
  const auto varies_within_one = [&](Node column) {
    return std::ranges::any_of(series, [&](Node groups) {
      return scope.holds_in_some_row(
          both(less(0, groups), negation(is_constant_within(column, groups))));
    });
  };
  const auto refuse = [](const Name& cause, const std::string& advice) {
    throw InputError(
        cause.where,
        fmt::format("{} would break up the series that lag or cumsum reads", cause.text), advice);
  };
  const char* const as_columns = "or make the lags columns, in the data's 'simulate'";
  if (const Node weights = method.of_data().weights; weights && varies_within_one(weights)) {
    refuse({"weights that differ between its rows", setting.data.source().weights.value().where},
           fmt::format("give all rows of a series one weight, {}", as_columns));
  }
  if (entry.weights && (!results_in({&method.weights, 1}, setting.data.slots().size()).empty() ||
                        varies_within_one(method.weights))) {
    refuse({"weights that may differ between its rows", entry.weights->where},
           fmt::format("give all rows of a series one weight, {}", as_columns));
  }
  if (const std::optional<Name> cause = resampling_of(setting);
      cause && (!method.cluster || varies_within_one(method.cluster))) {
    refuse(*cause, std::string(take_whole_series) +
                       (is_bootstrap(entry.interval) ? R"(; or set interval = "parametric")" : ""));
  }
  if (method.leaves_one_out)
    refuse({"leaving out one row, as 'loo' does,", entry.estimator.name.where}, "remove 'loo'");
  if (method.weights && !entry.checks.empty())
    refuse({"a check of rows with weights", entry.checks[0].name.where}, "remove 'check'");
}

}  // namespace thetahat::plan
