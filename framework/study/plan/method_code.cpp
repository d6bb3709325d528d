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
#include "study/plan/declared.hpp"
#include "study/plan/effects.hpp"
#include "study/plan/fingerprints.hpp"
#include "study/plan/parametric_bootstrap.hpp"
#include "study/plan/plugin_inputs.hpp"
#include "study/plan/posterior_code.hpp"
#include "study/plan/stages/kept_missing.hpp"
#include "study/plan/stages/stacking.hpp"
#include "study/plan/stages/stage_reader.hpp"
#include "study/plan/test_code.hpp"
#include "study/plan/weights.hpp"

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
  return (statements.loss || !statements.likelihood.empty() || method.traits.has_own_likelihood) &&
         !method.traits.gives_posterior && method.se != experiment::ErrorKind::none &&
         !is_bootstrap(method.interval);
}

Nodes fitted_nodes(const fit::Method& method, const model::ModelStatements& statements) {
  Nodes nodes{method.weights, statements.loss, statements.penalty};
  std::erase(nodes, Node());
  for (const auto& option : statements.expression_options) nodes.push_back(option.second);
  for (const auto* list : {&statements.likelihood, &statements.conditional, &statements.prior}) {
    for (const model::Observation& observation : *list)
      std::ranges::copy(observation.nodes(), std::back_inserter(nodes));
  }
  for (const model::EffectTerm& term : statements.effects)
    std::ranges::copy(term.distribution->operands(), std::back_inserter(nodes));
  return nodes;
}

void set_model(fit::Method& method, const model::ModelStatements& statements,
               const experiment::MethodEntry& entry, model::ModelOptions options) {
  options.fast_paths = std::getenv("THETAHAT_GENERAL_PATHS") == nullptr;
  // A centre would move with the earlier fits, and with it the meaning of the parameters.
  options.centres = method.traits.takes_centred_covariates && !method.is_stacked;
  options.is_for_posterior = method.traits.gives_posterior;
  options.is_prior_only = method.estimator_options.is_set(loader::prior_only_option);
  options.restricts_likelihood = method.traits.restricts_likelihood;
  options.quadrature_points = entry.quadrature_points.value_or(0);
  method.model = build_model(statements, statements.compiler.rows(entry.where), options);
}

void refuse_effects_in(const std::vector<model::Estimand>& estimands,
                       const model::ModelStatements& statements) {
  for (const model::Estimand& estimand : estimands) {
    if (statements.effects.empty() || !model::reads_effects({&estimand.value, 1})) continue;
    throw InputError(
        statements.effects[0].where,
        fmt::format("'{}' reads a random effect, which is integrated out", estimand.group),
        "derive it from the parameters; effects.csv has each level's effects");
  }
}

/// Takes out those that read what the estimator declares.
std::vector<model::Estimand> take_late(std::vector<model::Estimand>& estimands,
                                       std::size_t parameters) {
  std::set<std::string> groups;
  for (const model::Estimand& estimand : estimands) {
    const std::vector<std::uint32_t> read = graph::parameters_of(estimand.nodes());
    if (!read.empty() && read.back() >= parameters) groups.insert(estimand.group);
  }
  const auto is_late = [&](const model::Estimand& estimand) {
    return groups.contains(estimand.group);
  };
  std::vector<model::Estimand> late;
  std::ranges::copy_if(estimands, std::back_inserter(late), is_late);
  std::erase_if(estimands, is_late);
  return late;
}

void set_estimands(fit::Method& method, CompiledCode& code,
                   const model::ModelStatements& statements, const CodeContext& context) {
  const auto working = [&](const std::vector<model::Estimand>& estimands) {
    std::vector<model::Estimand> own = rewritten(
        estimands, [&](NodeSpan nodes) { return method.model.centring.to_working(nodes); });
    for (model::Estimand& estimand : own) {
      if (method.interval == experiment::IntervalKind::wald) estimand.domain = {};
    }
    return own;
  };
  const auto allow_for_data = [&](std::vector<model::Estimand>& estimands) {
    const bool is_of_model =
        !context.declared || std::ranges::none_of(estimands, [&](const model::Estimand& each) {
          const std::vector<std::uint32_t> read = graph::parameters_of({&each.value, 1});
          return !read.empty() && read.back() >= method.model.parameters.size();
        });
    if (has_formula_errors(method, statements) && is_of_model) {
      const fit::Method::DataWeights of_data = method.of_data();
      find_influences(estimands, statements,
                      method.data_weights ? graph::Rows(statements.compiler.graph(),
                                                        of_data.weights, of_data.frequencies)
                                          : statements.compiler.rows(context.entry.where),
                      !uses_scores(method.se));
    }
    mark_stacked(estimands, method, statements, context);
  };
  method.restrictions = code.restrictions = take_restrictions(code.estimands, context.entry);
  for (std::vector<model::Estimand>& test : method.restrictions) {
    allow_for_data(test);
    test = working(test);
  }
  if (method.traits.reads_row_expressions) {
    const auto derived = std::ranges::find(code.estimands, false, &model::Estimand::is_parameter);
    method.row_expressions.assign(derived, code.estimands.end());
    code.estimands.erase(derived, code.estimands.end());
    for (const model::Estimand& expression : method.row_expressions)
      code.fitted.push_back(expression.value);
  }
  if (context.declared)
    code.late_estimands = take_late(code.estimands, method.model.parameters.size());
  allow_for_data(code.estimands);
  mark_stacked(code.late_estimands, method, statements, context);
  method.estimands = working(code.estimands);
  method.late_estimands = working(code.late_estimands);
}

/// Sets the method's model, columns and estimands.
CompiledCode fill(fit::Method& method, model::ModelStatements& statements,
                  const CodeContext& context, const Replacements& replacements = {},
                  model::ModelOptions options = {}) {
  CompiledCode code{.likelihood = statements.likelihood,
                    .fitted = fitted_nodes(method, statements)};
  pass_over_missing(statements, method, context);
  set_model(method, statements, context.entry, options);
  method.inputs.columns = compile_columns(method.input_names, statements.compiler);
  for (fit::PluginInputs::Column& column : method.inputs.columns) {
    column.values = replaced({&column.values, 1}, replacements)[0];
    code.fitted.push_back(column.values);
  }
  DeclaredScope scope(method, context);
  const std::size_t rows = method.traits.reads_row_expressions ? 0 : std::max(context.rows, 1UL);
  code.estimands =
      rewritten(compile_estimands(statements, derived_and_restricted(context.entry), rows, &scope),
                [&](NodeSpan nodes) { return replaced(nodes, replacements); });
  code.all = code.fitted;
  for (const model::Estimand& estimand : code.estimands)
    std::ranges::copy(estimand.nodes(), std::back_inserter(code.all));
  show_missing(code.estimands, method, context);
  refuse_effects_in(code.estimands, statements);
  set_estimands(method, code, statements, context);
  std::vector<procedures::EarlierResult>& results = context.reader.form().results;
  if (!results.empty()) {
    for (const std::size_t k : results_in(code.all, context.free_slot)) results[k].is_used = true;
  }
  return code;
}

Nodes tails_of(const std::vector<model::Observation>& likelihood) {
  if (likelihood.size() != 1) return {};
  const distributions::Distribution& distribution = *likelihood[0].distribution;
  if (distribution.is_discrete() || distribution.length() > 0) return {};
  try {
    const Node x = likelihood[0].outcome;
    return {broadcast(log_cdf(distribution, x), per_row),
            broadcast(log_survival(distribution, x), per_row)};
  } catch (const distributions::Unsupported&) {
    return {};  // It is censored, or its family has no distribution function.
  }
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
  fill(bootstrap.refit, statements, context, parametric.replacements());
  return bootstrap;
}

BootstrapPlan plan_bootstrap(const fit::Method& original,
                             const std::vector<model::Estimand>& estimands,
                             const CodeContext& context) {
  BootstrapPlan bootstrap = context.entry.interval == experiment::IntervalKind::parametric
                                ? plan_parametric(original, estimands, context)
                                : BootstrapPlan{{context.entry.resamples, context.free_slot},
                                                reweighted(original, context, Refit::resample)};
  bootstrap.refit.prediction = nullptr;
  bootstrap.refit.keeps_identified_estimands = true;
  return bootstrap;
}

}  // namespace

fit::Method without_errors(fit::Method method) {
  method.se = experiment::ErrorKind::none;
  method.why_no_errors.clear();
  method.is_stacked = method.keeps_bread = false;
  method.interval = experiment::IntervalKind::wald;
  method.tails = {};
  method.leaves_one_out = false;
  method.checks = nullptr;
  method.describe_row = [](std::size_t /*row*/) { return std::string(); };
  return method;
}

fit::Method reweighted(const fit::Method& original, const CodeContext& of_data, Refit purpose) {
  fit::Method method = without_errors(original);
  if (purpose == Refit::stage_with_errors) {
    method.se = original.se;
    method.interval = original.interval;
  }
  compiler::Compiler blank = of_data.blank.within(of_data.resample_reader);
  const CodeContext context{of_data.entry,
                            blank,
                            of_data.rows,
                            of_data.free_slot,
                            of_data.task,
                            of_data.data,
                            of_data.resample_reader,
                            of_data.resample_reader,
                            of_data.declared};
  take_frequencies(method, blank.graph().column(context.free_slot));
  add_own_weights(method, context.entry, blank);
  graph::Rows rows = method.rows(blank.graph());
  rows.take_as_resample(original.rows(blank.graph()), original.cluster);
  blank.set_rows(rows);
  model::ModelStatements statements = model::compile_statements(blank, context.entry);
  const bool repeats_groups = purpose == Refit::resample && !statements.effects.empty();
  const Node copies = !repeats_groups    ? Node()
                      : original.weights ? method.frequencies / original.frequencies
                                         : method.frequencies;
  const CompiledCode code =
      fill(method, statements, context, {}, {.own_weights = original.weights, .copies = copies});
  if (purpose >= Refit::stage) {
    method.prediction = nullptr;
    add_definitions(context.reader.form(), statements, code.estimands);
  } else if (context.task != nullptr) {
    compile_prediction(method, statements, *context.task);
  }
  return method;
}

CompiledCode compile_code(fit::Method& method, const CodeContext& context) {
  const experiment::MethodEntry& entry = context.entry;
  model::ModelStatements statements = model::compile_statements(context.blank, entry);
  refuse_too_many(statements.parameters->elements().size(), method, entry);
  Form& form = context.reader.form();
  if (!form.results.empty() &&
      !results_in(fitted_nodes(method, statements), context.free_slot).empty())
    choose_stacking(method, entry);
  CompiledCode code = fill(method, statements, context);
  code.outcomes = method.traits.has_own_likelihood ? describe_own_likelihood(method)
                                                   : describe_outcomes(statements.likelihood);
  check_effects(method, entry);
  if (method.traits.restricts_likelihood)
    code.fixed_part = describe_fixed_part(*method.model.marginal);
  if (method.traits.gives_posterior) {
    add_posterior_code(method, statements, context, code.estimands);
  } else if (statements.effects.empty()) {
    method.tails = tails_of(method.model.observations);
  }
  if (context.task != nullptr) compile_prediction(method, statements, *context.task);
  if (is_bootstrap(entry.interval))
    code.bootstrap = plan_bootstrap(method, code.estimands, context);
  if (!entry.is_read) return code;
  method.keeps_bread = true;
  add_definitions(form, statements, code.estimands);
  const auto is_linearised = [&](std::size_t k) { return form.results[k].linearised.has_value(); };
  if (!entry.impute &&
      std::ranges::all_of(results_in(code.fitted, context.free_slot), is_linearised))
    add_linearised(form, method, statements, code.estimands, context.free_slot);
  return code;
}

}  // namespace thetahat::plan
