#include "app/services/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/services/planning.hpp"
#include "base/errors/log.hpp"
#include "base/os/resources.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "study/runner/worker.hpp"

namespace thetahat::services {
namespace {

std::string describe_truth(const truth::Truth& truth) {
  if (!truth.value) return "none";
  return truth.value->is_constant() ? fmt::format("{:.6g}", truth.value->number) : "varies";
}

/// "sigma = 2". A long array is described by its size alone.
std::string describe_known(const std::string& name, const scenario::ScenarioData& data) {
  if (!data.values().has(name)) return name + " (drawn)";
  constexpr std::size_t most_shown = 6;
  Graph graph;
  const compiler::Value value = data.values().value(name, graph);
  if (value.nodes.size() > most_shown) return fmt::format("{} ({})", name, describe(value.shape));
  const bool is_number = value.is_single() && !value.text;
  return name + " = " +
         (is_number ? report::rounded(value.nodes[0]->number) : format_constant(value));
}

MethodSummary summarise_method(const experiment::Experiment& experiment,
                               const plan::ScenarioPlan& scenario, std::size_t method) {
  const plan::MethodPlan& plan = scenario.methods[method];
  MethodSummary summary{experiment.methods[method].name.text, plan.method.estimator->name};
  const th_optimizer* optimizer = plan.method.optimizer.optimizer;
  if (optimizer != nullptr && !plan.method.model.parameters.empty()) {
    summary.optimizer = optimizer->name;
  }
  for (const Name& name : experiment.methods[method].known) {
    summary.known.push_back(describe_known(name.text, scenario.data));
  }
  for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
    const bool truth_matters = experiment.replications > 1 || plan.truths[i].value;
    summary.estimands.push_back(
        {plan.estimands[i].name, truth_matters ? describe_truth(plan.truths[i]) : ""});
  }
  return summary;
}

PlanSummary summarise_plan(const std::filesystem::path& file, const plan::Plan& plan) {
  const store::Catalogue& catalogue = plan.catalogue();
  const plan::ScenarioPlan first = plan.compile(0);
  PlanSummary summary{.file = file,
                      .scenarios = catalogue.scenarios.size(),
                      .replications = catalogue.replications,
                      .has_precision_target = plan.experiment().target.has_value(),
                      .rows = first.data.rows()};
  for (std::size_t k = 0; k < catalogue.factors.size(); ++k) {
    summary.factor_levels.push_back(catalogue.factors[k] + " = " +
                                    catalogue.scenarios[0].levels[k]);
  }
  for (std::size_t method = 0; method < first.methods.size(); ++method) {
    summary.methods.push_back(summarise_method(plan.experiment(), first, method));
  }
  return summary;
}

}  // namespace

void check_experiments(const ExperimentOptions& options, CheckListener& listener) {
  const loader::Registry registry = options.plugins.load();
  const std::deque<plan::Plan> plans = plan_experiments(options, registry);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const PlanSummary summary = summarise_plan(options.files[i], plans[i]);
    listener.on_plan(summary);
    const auto jobs = std::min<std::uint64_t>(
        {os::available_cores(), plans[i].most_workers(), summary.scenarios * summary.replications});
    try {
      listener.on_costs(summary, runner::estimate_costs(plans[i]), jobs);
    } catch (const runner::WorkerFailure& failure) {
      errors::log_warning("a trial broke, so there is no estimate of the costs: " +
                          text::printable(failure.what()));
    }
  }
}

}  // namespace thetahat::services
