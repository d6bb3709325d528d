#include "study/plan/method_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/plan/plugin_inputs.hpp"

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

using Rewrite = std::function<Nodes(NodeSpan)>;
using Replacements = std::map<Node, Node, graph::ById>;

std::vector<model::Estimand> rewritten(std::vector<model::Estimand> estimands,
                                       const Rewrite& rewrite) {
  std::vector<Node*> parts;
  Nodes nodes;
  for (model::Estimand& estimand : estimands) {
    for (Node* part : {&estimand.value, &estimand.se, &estimand.lower, &estimand.upper}) {
      if (!*part) continue;
      parts.push_back(part);
      nodes.push_back(*part);
    }
  }
  nodes = rewrite(nodes);
  for (std::size_t i = 0; i < parts.size(); ++i) *parts[i] = nodes[i];
  return estimands;
}

Nodes replaced(NodeSpan nodes, const Replacements& replacements) {
  if (replacements.empty()) return {nodes.begin(), nodes.end()};
  return graph::substitute(nodes, [&](Node node) {
    return replacements.contains(node) ? replacements.at(node) : Node();
  });
}

/// Gives the estimands of the user's parameters.
std::vector<model::Estimand> fill(fit::Method& method, const experiment::MethodEntry& entry,
                                  const model::ModelStatements& statements, std::size_t rows,
                                  const Replacements& replacements = {}) {
  method.model = build_model(statements, statements.compiler.rows(entry.where),
                             {.fast_paths = std::getenv("THETAHAT_GENERAL_PATHS") == nullptr,
                              .centres = method.traits.takes_centred_covariates,
                              .is_for_posterior = method.traits.gives_posterior});

  method.inputs.columns = compile_columns(method.input_names, statements.compiler);

  const bool by_row = method.traits.reads_row_expressions;
  std::vector<model::Estimand> estimands =
      rewritten(compile_estimands(statements, entry.derive, by_row ? 0 : std::max(rows, 1UL)),
                [&](NodeSpan nodes) { return replaced(nodes, replacements); });
  if (by_row) {
    const auto derived = std::ranges::find(estimands, false, &model::Estimand::is_parameter);
    method.row_expressions.assign(derived, estimands.end());
    estimands.erase(derived, estimands.end());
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

/// An outcome that depends on an earlier one is drawn given that one's draw.
Nodes draw_outcomes(const std::vector<model::Observation>& likelihood, const Location& where) {
  distributions::Draws draws;
  Replacements drawn;
  Nodes all;
  try {
    for (const model::Observation& observation : likelihood) {
      const distributions::Distribution& written = *observation.distribution;
      const auto given =
          written.with_operands(written.graph(), replaced(written.operands(), drawn));
      const Nodes sample = checked(*given, joint_sample(*given, draws));
      for (std::size_t k = 0; k < sample.size(); ++k) {
        all.push_back(drawn[observation.outcomes()[k]] = broadcast(sample[k], per_row));
      }
    }
  } catch (const distributions::Unsupported&) {
    throw InputError(where,
                     "this model does not say how its data arose, so none can be drawn from it",
                     R"(with censoring, resample the rows: "percentile" or "bca")");
  }
  return all;
}

/// Puts new columns in place of the outcomes, and gives which for which.
Replacements redirect_outcomes(std::vector<model::Observation>& likelihood, std::size_t slot) {
  Replacements columns;
  for (const model::Observation& observation : likelihood) {
    for (const Node outcome : observation.outcomes())
      columns[outcome] = outcome->graph->column(slot++);
  }
  for (model::Observation& observation : likelihood) {
    const distributions::Distribution& written = *observation.distribution;
    observation.distribution =
        written.with_operands(written.graph(), replaced(written.operands(), columns));
    observation.outcome = columns.at(observation.outcome);
    for (Node& outcome : observation.further_outcomes) outcome = columns.at(outcome);
  }
  return columns;
}

fit::Method without_errors(fit::Method method) {
  method.se = experiment::ErrorKind::observed;
  method.interval = experiment::IntervalKind::wald;
  method.tails = {};
  method.describe_row = [](std::size_t /*row*/) { return std::string(); };
  return method;
}

BootstrapPlan plan_bootstrap(const fit::Method& original, const CodeContext& context) {
  const experiment::MethodEntry& entry = context.entry;
  BootstrapPlan bootstrap{.resampling = {entry.resamples, context.free_slot}};
  if (entry.interval == experiment::IntervalKind::parametric) {
    bootstrap.refit = without_errors(original);
    model::ModelStatements statements = model::compile_statements(context.blank, entry);
    bootstrap.resampling.outcomes = original.model.centring.to_working(
        draw_outcomes(statements.likelihood, entry.interval_where));
    const Replacements columns = redirect_outcomes(statements.likelihood, context.free_slot);
    fill(bootstrap.refit, entry, statements, context.rows, columns);
  } else {
    bootstrap.refit = reweighted(original, context);
  }
  bootstrap.refit.prediction = nullptr;
  return bootstrap;
}

}  // namespace

fit::Method reweighted(const fit::Method& original, const CodeContext& context) {
  fit::Method method = without_errors(original);
  compiler::Compiler blank = context.blank;
  method.weights = blank.graph().column(context.free_slot);
  const graph::Rows rows(blank.graph(), method.weights);
  blank.set_rows(rows);
  // A row that is drawn twice counts twice, and one that is held out not at all.
  Replacements row_count;
  if (!original.weights) row_count[blank.graph().length(per_row)] = rows.total_weight();
  model::ModelStatements statements = model::compile_statements(blank, context.entry);
  fill(method, context.entry, statements, context.rows, row_count);
  if (context.task != nullptr) compile_prediction(method, statements, *context.task);
  return method;
}

CompiledCode compile_code(fit::Method& method, const CodeContext& context) {
  const experiment::MethodEntry& entry = context.entry;
  const model::ModelStatements statements = model::compile_statements(context.blank, entry);
  refuse_too_many(statements.parameters->elements().size(), method, entry);
  CompiledCode code{fill(method, entry, statements, context.rows), statements.likelihood,
                    describe_outcomes(statements.likelihood)};
  if (!method.traits.gives_posterior)
    method.tails = tails_of(statements.likelihood, method.model.centring);
  if (context.task != nullptr) compile_prediction(method, statements, *context.task);
  if (is_bootstrap(entry.interval)) code.bootstrap = plan_bootstrap(method, context);
  return code;
}

}  // namespace thetahat::plan
