#include "study/plan/stages/kept_missing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/model/missing_values.hpp"
#include "study/plan/replacements.hpp"

namespace thetahat::plan {
namespace {

graph::MayMiss gaps_in(const CodeContext& context) {
  return [&data = context.data](Node column) { return data.may_miss(column->index); };
}

void refuse_keeping_if(bool holds, const std::string& other, const CodeContext& context) {
  if (!holds) return;
  throw InputError(context.entry.missing_where,
                   fmt::format("rows with missing values cannot be kept with {}", other),
                   "remove 'missing' to drop them, or complete them with 'impute'");
}

}  // namespace

void pass_over_missing(model::ModelStatements& statements, const fit::Method& method,
                       const CodeContext& context) {
  const experiment::MethodEntry& entry = context.entry;
  if (!entry.keeps_missing) return;
  refuse_keeping_if(
      statements.loss && graph::where_missing({&statements.loss, 1}, gaps_in(context)), "a loss",
      context);
  refuse_keeping_if(context.task != nullptr, "[predict]", context);
  refuse_keeping_if(!statements.expression_options.empty(), method.estimator->name, context);
  refuse_keeping_if(!statements.effects.empty() || !statements.sampled_effects.empty(),
                    "random effects", context);
  for (const model::Observation& observation : statements.likelihood) {
    if (!graph::where_missing(observation.nodes(), gaps_in(context))) continue;
    refuse_keeping_if(method.traits.reads_statements || method.traits.restricts_likelihood,
                      method.estimator->name, context);
    refuse_keeping_if(observation.distribution->parts().size() > 1, "a mixture", context);
    refuse_keeping_if(entry.interval == experiment::IntervalKind::parametric,
                      "a parametric bootstrap", context);
    refuse_keeping_if(!entry.checks.empty() || method.estimator_options.is_set(loader::loo_option),
                      "'check' or 'loo'", context);
    refuse_keeping_if(entry.se == experiment::ErrorKind::dispersion, "a dispersion", context);
  }
  statements.likelihood = passing_over_missing(std::move(statements.likelihood), gaps_in(context));
}

void show_missing(std::vector<model::Estimand>& estimands, fit::Method& method,
                  const CodeContext& context) {
  if (!context.entry.keeps_missing) return;
  const auto show = [&](NodeSpan nodes) {
    return model::with_missing_shown(nodes, gaps_in(context));
  };
  for (fit::PluginInputs::Column& column : method.inputs.columns) {
    const Node shown = show({&column.values, 1})[0];
    refuse_keeping_if(shown != column.values && !method.traits.runs_a_program,
                      method.estimator->name, context);
    column.values = shown;
  }
  const std::vector<model::Estimand> shown = rewritten(estimands, show);
  refuse_keeping_if(method.traits.reads_row_expressions &&
                        !std::ranges::equal(shown, estimands, {}, &model::Estimand::value,
                                            &model::Estimand::value),
                    method.estimator->name, context);
  estimands = shown;
}

}  // namespace thetahat::plan
