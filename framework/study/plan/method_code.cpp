#include "study/plan/method_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/effects/effect_statements.hpp"
#include "modelling/model/effects/marginal_model.hpp"
#include "modelling/model/influence.hpp"
#include "study/plan/effects.hpp"
#include "study/plan/parametric_bootstrap.hpp"
#include "study/plan/plugin_inputs.hpp"
#include "study/plan/posterior_code.hpp"

namespace thetahat::plan {
namespace {

void refuse_too_many(std::size_t parameters, const fit::Method& method,
                     const experiment::MethodEntry& entry) {
  const bool takes_many = method.traits.takes_many_parameters;
  if (parameters <= (takes_many ? 100'000 : 2000)) return;
  throw InputError(
      entry.model.empty() ? entry.where : entry.model[0].where,
      fmt::format("this model has {} parameters", parameters),
      takes_many ? "the limit is 100,000" : "a fit with a Hessian takes at most 2,000");
}

bool has_formula_errors(const fit::Method& method, const model::ModelStatements& statements) {
  return (statements.loss || !statements.likelihood.empty()) && !method.traits.gives_posterior &&
         method.se != experiment::ErrorKind::none && !is_bootstrap(method.interval);
}

/// Gives the estimands of the user's parameters.
std::vector<model::Estimand> fill(fit::Method& method, const experiment::MethodEntry& entry,
                                  const model::ModelStatements& statements, std::size_t rows,
                                  const Replacements& replacements = {},
                                  model::ModelOptions options = {}) {
  options.fast_paths = std::getenv("THETAHAT_GENERAL_PATHS") == nullptr;
  options.centres = method.traits.takes_centred_covariates;
  options.is_for_posterior = method.traits.gives_posterior;
  options.is_prior_only = method.estimator_options.is_set(loader::prior_only_option);
  options.restricts_likelihood = method.traits.restricts_likelihood;
  options.quadrature_points = entry.quadrature_points.value_or(0);
  method.model = build_model(statements, statements.compiler.rows(entry.where), options);

  method.inputs.columns = compile_columns(method.input_names, statements.compiler);
  for (fit::PluginInputs::Column& column : method.inputs.columns)
    column.values = replaced({&column.values, 1}, replacements)[0];

  const bool by_row = method.traits.reads_row_expressions;
  std::vector<model::Estimand> estimands =
      rewritten(compile_estimands(statements, entry.derive, by_row ? 0 : std::max(rows, 1UL)),
                [&](NodeSpan nodes) { return replaced(nodes, replacements); });
  if (by_row) {
    const auto derived = std::ranges::find(estimands, false, &model::Estimand::is_parameter);
    method.row_expressions.assign(derived, estimands.end());
    estimands.erase(derived, estimands.end());
  }
  for (const model::Estimand& estimand : estimands) {
    if (statements.effects.empty() || !model::reads_effects({&estimand.value, 1})) continue;
    throw InputError(
        statements.effects[0].where,
        fmt::format("'{}' reads a random effect, which is integrated out", estimand.group),
        "derive it from the parameters; effects.csv has each level's effects");
  }
  if (has_formula_errors(method, statements)) {
    find_influences(estimands, statements, statements.compiler.rows(entry.where),
                    !uses_scores(method.se));
  }
  method.estimands =
      rewritten(estimands, [&](NodeSpan nodes) { return method.model.centring.to_working(nodes); });
  if (method.interval == experiment::IntervalKind::wald) {
    for (model::Estimand& estimand : method.estimands) estimand.domain = {};
  }
  return estimands;
}

Nodes tails_of(const std::vector<model::Observation>& likelihood, const model::Centring& centring) {
  if (likelihood.size() != 1) return {};
  const distributions::Distribution& distribution = *likelihood[0].distribution;
  if (distribution.is_discrete() || distribution.length() > 0) return {};
  try {
    const Node x = likelihood[0].outcome;
    return centring.to_working(Nodes{broadcast(log_cdf(distribution, x), per_row),
                                     broadcast(log_survival(distribution, x), per_row)});
  } catch (const distributions::Unsupported&) {
    return {};  // It is censored, or its family has no distribution function.
  }
}

/// What a node of the data computes, in terms that hold in any method's graph.
std::string fingerprint(Node root) {
  std::map<Node, std::string, graph::ById> prints;
  for (const Node node : graph::reachable({&root, 1})) {
    std::vector<std::string> inputs;
    for (const Node input : node->inputs) inputs.push_back(prints.at(input));
    if (node->is(numerics::Operation::add) || node->is(numerics::Operation::multiply) ||
        node->is(numerics::Operation::equal)) {
      std::ranges::sort(inputs);
    }
    std::string text = fmt::format("{} {} {} {}", static_cast<int>(node->kind),
                                   static_cast<int>(node->operation), node->index, node->number);
    for (const std::string& input : inputs) text += input;
    prints[node] = numerics::hash_text(text);
  }
  return prints.at(root);
}

std::string describe_outcomes(const std::vector<model::Observation>& likelihood) {
  std::vector<std::string> outcomes;
  for (const model::Observation& observation : likelihood) {
    const distributions::Distribution& distribution = *observation.distribution;
    std::string measure = distribution.is_discrete()   ? "counts"
                          : distribution.outcome_sum() ? "shares"
                                                       : "amounts";
    for (const distributions::Argument& argument : distribution.arguments()) {
      if (argument.domain == distributions::Domain::flag)
        measure += fingerprint(argument.elements[0]);
    }
    for (const Node outcome : observation.outcomes())
      outcomes.push_back(fingerprint(outcome) + measure);
  }
  std::ranges::sort(outcomes);
  std::string all;
  for (const std::string& outcome : outcomes) all += outcome;
  return all;
}

/// Restricted likelihoods are of the same residuals only if they have the same covariates.
std::string describe_fixed_part(const model::MarginalModel& marginal) {
  std::vector<std::string> columns;
  for (const Node column : marginal.linear.value().x) columns.push_back(fingerprint(column));
  std::ranges::sort(columns);
  return std::accumulate(columns.begin(), columns.end(), std::string("restricted"));
}

/// Throws an InputError if the estimator itself reads what a resample cannot have.
void refuse_inputs_not_redrawn(const fit::Method& method, const ParametricBootstrap& parametric,
                               const Location& where) {
  const auto refuse = [&](const std::string& name) {
    throw InputError(where,
                     fmt::format("{} reads '{}', which a parametric bootstrap cannot redraw",
                                 method.estimator->name, name),
                     R"(resample the rows: interval = "percentile" or "bca")");
  };
  for (const fit::PluginInputs::Column& column : method.inputs.columns) {
    if (parametric.reads_stale_column(column.values)) refuse(column.name);
  }
  for (const model::Estimand& expression : method.row_expressions) {
    if (parametric.reads_unmodelled_column(expression.value)) refuse(expression.name);
  }
}

void leave_out_estimands(const std::vector<model::Estimand>& estimands,
                         const ParametricBootstrap& parametric,
                         procedures::Resampling& resampling) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    const Node value = estimands[i].value;
    if (!parametric.reads_unmodelled_column(value) && !parametric.is_held_fixed(value)) continue;
    resampling.left_out.insert(i);
    if (names.empty() || names.back() != estimands[i].group) names.push_back(estimands[i].group);
  }
  if (names.empty()) return;
  resampling.why_left_out = fmt::format(
      "there is no error or interval for {}, as the parametric bootstrap does not redraw a column "
      R"(that {}; "percentile" and "bca" resample whole rows)",
      text::list_of(names), names.size() == 1 ? "it reads" : "they read");
}

/// `estimands` are of the user's parameters.
BootstrapPlan plan_parametric(const fit::Method& original,
                              const std::vector<model::Estimand>& estimands,
                              const CodeContext& context) {
  const experiment::MethodEntry& entry = context.entry;
  model::ModelStatements statements = model::compile_statements(context.blank, entry);
  const ParametricBootstrap parametric(
      statements.effects.empty() ? statements.likelihood : statements.conditional,
      context.free_slot, entry.interval_where);
  refuse_inputs_not_redrawn(original, parametric, entry.interval_where);
  BootstrapPlan bootstrap{{entry.resamples, context.free_slot,
                           original.model.centring.to_working(
                               model::with_effects_drawn(parametric.draws(), statements.effects))},
                          without_errors(original)};
  leave_out_estimands(estimands, parametric, bootstrap.resampling);
  parametric.redirect(statements);
  fill(bootstrap.refit, entry, statements, context.rows, parametric.replacements());
  return bootstrap;
}

BootstrapPlan plan_bootstrap(const fit::Method& original,
                             const std::vector<model::Estimand>& estimands,
                             const CodeContext& context) {
  BootstrapPlan bootstrap = context.entry.interval == experiment::IntervalKind::parametric
                                ? plan_parametric(original, estimands, context)
                                : BootstrapPlan{{context.entry.resamples, context.free_slot},
                                                reweighted(original, context, true)};
  bootstrap.refit.prediction = nullptr;
  bootstrap.refit.keeps_identified_estimands = true;
  return bootstrap;
}

}  // namespace

fit::Method without_errors(fit::Method method) {
  method.se = experiment::ErrorKind::none;
  method.why_no_errors.clear();
  method.interval = experiment::IntervalKind::wald;
  method.tails = {};
  method.leaves_one_out = false;
  method.checks = nullptr;
  method.describe_row = [](std::size_t /*row*/) { return std::string(); };
  return method;
}

fit::Method reweighted(const fit::Method& original, const CodeContext& context,
                       bool repeats_groups) {
  fit::Method method = without_errors(original);
  compiler::Compiler blank = context.blank;
  method.frequencies = blank.graph().column(context.free_slot);
  // Counts are replaced. Any other weight goes with each copy of its row.
  method.weights = original.weights == original.frequencies
                       ? method.frequencies
                       : weigh(method.frequencies, original.weights);
  blank.set_rows(method.rows(blank.graph()));
  const model::ModelStatements statements = model::compile_statements(blank, context.entry);
  const Node copies =
      original.weights ? method.frequencies / original.frequencies : method.frequencies;
  fill(method, context.entry, statements, context.rows, {},
       {.own_weights = original.weights,
        .copies = repeats_groups && !statements.effects.empty() ? copies : Node()});
  if (context.task != nullptr) compile_prediction(method, statements, *context.task);
  return method;
}

CompiledCode compile_code(fit::Method& method, const CodeContext& context) {
  const experiment::MethodEntry& entry = context.entry;
  const model::ModelStatements statements = model::compile_statements(context.blank, entry);
  refuse_too_many(statements.parameters->elements().size(), method, entry);
  CompiledCode code{fill(method, entry, statements, context.rows), statements.likelihood,
                    describe_outcomes(statements.likelihood)};
  check_effects(method, entry);
  if (method.traits.restricts_likelihood)
    code.outcomes += describe_fixed_part(*method.model.marginal);
  if (method.traits.gives_posterior) {
    add_posterior_code(method, statements, context, code.estimands);
  } else if (statements.effects.empty()) {
    method.tails = tails_of(statements.likelihood, method.model.centring);
  }
  if (context.task != nullptr) compile_prediction(method, statements, *context.task);
  if (is_bootstrap(entry.interval))
    code.bootstrap = plan_bootstrap(method, code.estimands, context);
  return code;
}

}  // namespace thetahat::plan
