#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/cli/plans.hpp"
#include "base/errors/log.hpp"
#include "base/os/resources.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/text_table.hpp"
#include "study/runner/costs.hpp"
#include "study/runner/worker.hpp"

namespace thetahat::cli {
namespace {

std::string describe(const truth::Truth& truth) {
  if (!truth.value) return "none";
  return truth.value->is_constant() ? fmt::format("{:.6g}", truth.value->number) : "varies";
}

/// "sigma = 2". Of a long array, only the size.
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

void print_methods(const experiment::Experiment& experiment, const plan::ScenarioPlan& scenario) {
  using Role = report::TextTable::Role;
  report::TextTable table({{"method", Role::label},
                           {"estimator", Role::label},
                           {"optimizer", Role::label},
                           {"known", Role::label},
                           {"estimand"},
                           {"truth"}});
  for (std::size_t m = 0; m < scenario.methods.size(); ++m) {
    const plan::MethodPlan& plan = scenario.methods[m];
    const bool searches = !plan.method.model.parameters.empty();
    const th_optimizer* optimizer = searches ? plan.method.optimizer.optimizer : nullptr;
    std::vector<std::string> known;
    for (const Name& name : experiment.methods[m].known) {
      known.push_back(describe_known(name.text, scenario.data));
    }
    const auto add = [&](const std::string& estimand, const std::string& truth) {
      table.add({experiment.methods[m].name.text, plan.method.estimator->name,
                 optimizer != nullptr ? optimizer->name : "", text::list_of(known), estimand,
                 truth});
    };
    if (plan.estimands.empty()) add("none", "");
    for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
      const bool matters = experiment.replications > 1 || plan.truths[i].value;
      add(plan.estimands[i].name, matters ? describe(plan.truths[i]) : "");
    }
  }
  table.print(std::cout, report::estimates_file);
}

void print_plan(const std::string& file, const plan::Plan& plan) {
  const store::Catalogue& catalogue = plan.catalogue();
  const std::uint64_t scenarios = catalogue.scenarios.size();
  const std::uint64_t methods = plan.experiment().methods.size();
  const char* const up_to = plan.experiment().target ? "up to " : "";
  std::cout << fmt::format("{} is sound: {}, {} and {}{} make {}{}.\n", text::printable(file),
                           report::counted(scenarios, "scenario"),
                           report::counted(methods, "method"), up_to,
                           report::counted(catalogue.replications, "replication"), up_to,
                           report::counted(scenarios * methods * catalogue.replications, "fit"));

  const plan::ScenarioPlan first = plan.compile(0);
  std::vector<std::string> facts;
  for (std::size_t k = 0; k < catalogue.factors.size(); ++k) {
    facts.push_back(catalogue.factors[k] + " = " + catalogue.scenarios[0].levels[k]);
  }
  facts.push_back(report::counted(first.data.rows(), "row"));
  std::cout << fmt::format("\n{} has {}:\n\n", scenarios > 1 ? "The first scenario" : "It",
                           text::printable(text::list_of(facts)));
  print_methods(plan.experiment(), first);
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", std::max(seconds, 0.1), seconds < 10 ? 1 : 0);
  if (seconds < 6000) return fmt::format("{:.0f} minutes", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} hours", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / (24 * 3600));
}

std::string size_text(double bytes) {
  double size = bytes / 1e6;
  const char* unit = "MB";
  for (const char* larger : {"GB", "TB"}) {
    if (size < 1000) break;
    size /= 1000;
    unit = larger;
  }
  return fmt::format("{:.{}f} {}", size, size < 10 ? 1 : 0, unit);
}

void print_costs(const plan::Plan& plan) {
  const runner::Costs costs = runner::estimate_costs(plan);
  const store::Catalogue& catalogue = plan.catalogue();
  const std::size_t jobs = std::min({os::available_cores(), plan.most_workers(),
                                     catalogue.scenarios.size() * catalogue.replications});
  const char* const about = costs.is_lower_bound ? "over" : "about";
  std::cout << fmt::format("\nFrom a trial of {} in {}{}:\n\n",
                           report::counted(costs.fits_tried, "fit"),
                           report::counted(costs.scenarios_tried, "scenario"),
                           plan.experiment().target ? ", if each runs to its 'max'" : "");
  std::cout << fmt::format("time    {} {} with {}\n", about,
                           duration_text(costs.seconds / static_cast<double>(jobs)),
                           report::counted(jobs, "job"));
  std::cout << fmt::format("memory  {} {} a job\n", about, size_text(costs.worker_bytes));
  std::cout << fmt::format("disk    {} {} for the store\n", about, size_text(costs.store_bytes));
}

}  // namespace

Exit check_command(const Words& words) {
  const CommandLine line(words, "check FILE.toml... [options]",
                         {set_option, plugins_option, commands_option});
  const loader::Registry registry(line.plugin_paths());
  const std::deque<plan::Plan> plans = plan_all(line, registry);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (i > 0) std::cout << '\n';
    print_plan(line.operands(1)[i], plans[i]);
    std::cout.flush();
    try {
      print_costs(plans[i]);
    } catch (const runner::WorkerFailure& failure) {
      errors::log_warning("a trial broke, so there is no estimate of the costs: " +
                          text::printable(failure.what()));
    }
  }
  return Exit::done;
}

}  // namespace thetahat::cli
