#include "study/plan/judging.hpp"

#include <algorithm>

#include <cmath>
#include "modelling/graph/algebra.hpp"
#include "study/plan/own_rows.hpp"
#include "study/plan/replacements.hpp"
#include "study/truth/divergence.hpp"

namespace thetahat::plan {

namespace {

/// A truth that is computed may miss its null value by rounding.
bool is_null(double truth, double null_value) {
  constexpr double rounding = 1e-12;
  return std::abs(truth - null_value) <= rounding * std::abs(null_value);
}

std::optional<bool> are_all_true(const std::vector<model::Estimand>& restrictions,
                                 const Replacements& truths) {
  bool are_known = true;
  for (const model::Estimand& each : restrictions) {
    const Node truth = replaced({&each.value, 1}, truths)[0];
    if (truth->is_constant() && truth->number != 0) return false;
    are_known = are_known && truth->is_constant();
  }
  return are_known ? std::optional(true) : std::nullopt;
}

}  // namespace

/// A truth is a fact about the data. So a method's own weights and rows do not bear on it, unless
/// it has a value for each of those rows.
void add_truths(MethodPlan& plan, const MethodSetting& setting, const compiler::Compiler& blank,
                scenario::MethodScope& scope) {
  const scenario::ScenarioData& data = setting.data;
  compiler::Compiler compiler = blank.within(scope);
  if (const auto& given = plan.method.data_weights)
    compiler.set_rows({*plan.graph, given->weights, given->frequencies});
  scope.lift_truth_guard();
  for (const experiment::Definition& truth : setting.entry.truth) compiler.numbers(truth.value);
  plan.values_read = scope.values_read();
  plan.truths = truth::find_truths(setting.entry, plan.estimands, compiler, scope);
  plan.slots.merge(data.with_masks(scope.slots_read()));
  Nodes values;
  for (const truth::Truth& truth : plan.truths) {
    if (truth.value && truth.value->reads_rows) values.push_back(truth.value);
  }
  const bool has_other_rows =
      !plan.is_plain || setting.entry.condition || data.population() != nullptr;
  if (values.empty() || !has_other_rows ||
      std::ranges::any_of(values, [](Node x) { return x->is_vector(); }))
    return;
  const Node is_complete = has_all(scenario::slots_in(values), data, *plan.graph);
  plan.truth_condition = is_complete ? is_complete : plan.graph->constant(1);
}

/// A loss that judges predictions does not judge estimates too.
void add_losses(MethodPlan& plan, const MethodSetting& setting, const compiler::Compiler& of_values,
                const compiler::Compiler& blank) {
  const experiment::Experiment& experiment = setting.experiment;
  std::vector<experiment::Definition> losses = experiment.losses;
  std::erase_if(losses, [&](const experiment::Definition& loss) {
    const auto tunes = [&](const experiment::MethodEntry& entry) {
      return entry.tune && entry.tune->loss.text == loss.name.text;
    };
    return experiment.predict &&
           (std::ranges::count(experiment.predict->losses, loss.name.text, &Name::text) > 0 ||
            std::ranges::any_of(experiment.methods, tunes));
  });
  plan.losses = compile_losses(losses, plan.estimands, plan.truths,
                               plan.method.model.parameters.size(), of_values);
  if (!plan.is_plain || !plan.kept.is_all() || setting.entry.tune || has_effects(plan.method.model))
    return;
  if (const Node divergence = truth::divergence_from_truth(plan.likelihood, setting.data, blank)) {
    plan.losses.list.push_back({"kl", "", divergence});
    plan.slots.merge(scenario::slots_in({&divergence, 1}));
  }
}

void add_null_values(MethodPlan& plan, const MethodSetting& setting,
                     const compiler::Compiler& blank) {
  scenario::ValueScope values(setting.data.values(), *plan.graph);
  compiler::Compiler compiler = blank.within(values);
  plan.null_values = truth::null_values(setting.experiment.null_values, plan.estimands, compiler);
  for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
    const model::Estimand& estimand = plan.estimands[i];
    const double value = estimand.is_check || estimand.is_test ? not_a_number : plan.null_values[i];
    plan.tested_values.push_back(
        value > estimand.domain.lower && value < estimand.domain.upper ? value : not_a_number);
  }
}

/// A test that an estimator declares after just one estimand is taken to be of that one.
void judge_nulls(MethodPlan& plan, const std::vector<std::vector<model::Estimand>>& restrictions) {
  Replacements truths;
  std::vector<std::optional<bool>>& judged = plan.are_nulls_true;
  for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
    const model::Estimand& estimand = plan.estimands[i];
    const Node truth = plan.truths[i].value;
    judged.emplace_back();
    if (truth && truth->is_constant()) judged[i] = is_null(truth->number, plan.null_values[i]);
    if (truth && estimand.is_parameter && !restrictions.empty()) truths[estimand.value] = truth;
    if (estimand.is_test && estimand.stand_in && i == plan.method.estimands.size() + 1)
      judged[i] = judged[i - 1];
  }
  auto next = restrictions.begin();
  for (std::size_t k = 0; k < plan.tests.size(); ++k) {
    if (!plan.tests[k].against)
      judged[judged.size() - plan.tests.size() + k] = are_all_true(*next++, truths);
  }
}

}  // namespace thetahat::plan
