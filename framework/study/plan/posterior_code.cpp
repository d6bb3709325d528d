#include "study/plan/posterior_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "inference/posterior/predictive_checks.hpp"
#include "inference/posterior/trial_values.hpp"
#include "study/plan/parametric_bootstrap.hpp"

namespace thetahat::plan {
namespace {

Location place_of_option(const th_option& option, const experiment::MethodEntry& entry) {
  for (const experiment::Setting& given : entry.estimator.options) {
    if (given.key.text == option.name) return given.key.where;
  }
  return entry.estimator.name.where;
}

void check_prior_only(const fit::Method& method, const experiment::MethodEntry& entry) {
  const Location where = place_of_option(loader::prior_only_option, entry);
  if (method.traits.reads_statements || !method.inputs.columns.empty() ||
      !method.row_expressions.empty()) {
    throw InputError(where,
                     fmt::format("{} reads the data itself, so the likelihood cannot be left out",
                                 method.estimator->name),
                     R"(choose an estimator such as "nuts" for the prior)");
  }
  const std::vector<std::uint8_t> kinds = posterior::prior_kinds(method.model);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const compiler::Parameter& parameter = method.model.parameters[i];
    if (kinds[i] != TH_PRIOR_FLAT || std::isfinite(parameter.bounds.upper - parameter.bounds.lower))
      continue;
    throw InputError(where,
                     fmt::format("'{}' has a flat prior, which is improper without the likelihood",
                                 parameter.name),
                     "give it a distribution in 'prior'");
  }
}

void check_leave_one_out(const fit::Method& method, const experiment::MethodEntry& entry) {
  const Location where = place_of_option(loader::loo_option, entry);
  if (method.model.is_prior_only) {
    throw InputError(where, "under 'prior_only' no row is fitted, so none can be left out",
                     "remove 'loo', or give it a method of its own");
  }
  if (method.frequencies != method.weights) {
    throw InputError(where, "'loo' takes weights as counts of rows, and these are not whole",
                     "compare the models by 'folds' in [predict], which takes any weights");
  }
}

/// A check may read the derived estimands.
std::vector<model::Estimand> compile_checks(const model::ModelStatements& statements,
                                            const experiment::MethodEntry& entry) {
  std::vector<experiment::DeriveEntry> entries = entry.derive;
  for (const experiment::DeriveEntry& check : entry.checks) {
    const auto is_namesake = [&](const auto& other) { return other.name.text == check.name.text; };
    if (std::ranges::any_of(entries, is_namesake) ||
        statements.parameters->find(check.name.text) != nullptr) {
      throw InputError(check.name.where,
                       fmt::format("'{}' is an estimand already", check.name.text),
                       "give the check another name");
    }
    entries.push_back(check);
  }
  std::vector<model::Estimand> all = compile_estimands(statements, entries, 0);
  all.erase(all.begin(),
            std::ranges::find(all, entry.checks[0].name.text, &model::Estimand::group));
  for (model::Estimand& check : all) {
    check.is_check = true;
    check.domain = {};
  }
  return all;
}

/// The statistic of data that are drawn as a parametric bootstrap draws them.
Node replicate_of(const model::Estimand& check, const ParametricBootstrap& recipe,
                  const CodeContext& context, bool writes_rows_out) {
  const auto refuse = [&](const char* fault, const char* advice) {
    const auto entry = std::ranges::find(context.entry.checks, check.group,
                                         [](const auto& each) { return each.name.text; });
    throw InputError(entry->estimate.where, fmt::format("the check '{}' {}", check.name, fault),
                     advice);
  };
  if (check.value->is_vector())
    refuse("has a value for each row", "aggregate it, as with mean(...) or max(...)");
  if (recipe.reads_stale_column(check.value)) {
    refuse("reads a column that would have to change with an outcome, but is not drawn",
           "write it from the outcome as it stands left of ~");
  }
  Replacements drawn;
  for (std::size_t k = 0; k < recipe.draws().size(); ++k)
    drawn[check.value->graph->column(context.free_slot + k)] = recipe.draws()[k];
  const Node replicate = replaced(replaced({&check.value, 1}, recipe.replacements()), drawn)[0];
  if (replicate == check.value) {
    refuse("reads no outcome of the model, so every replicate would equal it",
           "give a statistic of what stands left of ~, or move it to 'derive'");
  }
  const auto is_row = [](Node x) {
    return x->kind == graph::Kind::counter && x->extent == per_row;
  };
  if (writes_rows_out && std::ranges::any_of(graph::reachable({&replicate, 1}), is_row)) {
    refuse("depends on 'row', but a row with a weight is replicated as several",
           "read a column of the data in its place");
  }
  return replicate;
}

posterior::CheckCode check_code(const fit::Method& method, const CodeContext& context) {
  posterior::CheckCode code;
  compiler::Compiler blank = context.blank;
  for (std::uint32_t i = 0; i < method.model.parameters.size(); ++i)
    code.parameters.push_back(blank.graph().parameter(i));
  code.parameters = method.model.centring.to_working(code.parameters);
  if (method.weights && method.frequencies == method.weights) {
    code.counts = method.weights;
    blank.set_rows({blank.graph(), Node()});
  }
  const model::ModelStatements statements = model::compile_statements(blank, context.entry);
  const ParametricBootstrap recipe(statements.likelihood, context.free_slot,
                                   context.entry.checks[0].name.where,
                                   "a check needs replicates of the data, so remove 'check'");
  for (const model::Estimand& check : compile_checks(statements, context.entry)) {
    code.observed.push_back(check.value);
    code.replicated.push_back(replicate_of(check, recipe, context, bool(code.counts)));
  }
  return code;
}

}  // namespace

void add_posterior_code(fit::Method& method, const model::ModelStatements& statements,
                        const CodeContext& context, std::vector<model::Estimand>& estimands) {
  const experiment::MethodEntry& entry = context.entry;
  if (method.model.is_prior_only) check_prior_only(method, entry);
  method.leaves_one_out = method.estimator_options.is_set(loader::loo_option);
  if (method.leaves_one_out) check_leave_one_out(method, entry);
  if (entry.checks.empty()) return;
  method.checks = std::make_shared<posterior::CheckCode>(check_code(method, context));
  for (model::Estimand check : compile_checks(statements, entry)) {
    estimands.push_back(check);
    check.value = method.model.centring.to_working({&check.value, 1})[0];
    method.estimands.push_back(std::move(check));
  }
}

}  // namespace thetahat::plan
