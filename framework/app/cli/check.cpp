#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "app/cli/shared_options.hpp"
#include "app/services/check.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/text_table.hpp"

namespace thetahat::cli {
namespace {

void print_methods(const std::vector<services::MethodSummary>& methods) {
  using Role = report::TextTable::Role;
  report::TextTable table({{"method", Role::label},
                           {"estimator", Role::label},
                           {"optimizer", Role::label},
                           {"known", Role::label},
                           {"estimand"},
                           {"truth"}});
  for (const services::MethodSummary& method : methods) {
    const auto add = [&](const std::string& estimand, const std::string& truth) {
      table.add({method.name, method.estimator, method.optimizer, text::list_of(method.known),
                 estimand, truth});
    };
    if (method.estimands.empty()) add("none", "");
    for (const auto& [name, truth] : method.estimands) add(name, truth);
  }
  table.print(std::cout, report::estimates_file);
}

void print_plan(const services::PlanSummary& plan) {
  const std::uint64_t methods = plan.methods.size();
  const char* const up_to = plan.has_precision_target ? "up to " : "";
  std::cout << fmt::format(
      "{} is sound: {}, {} and {}{} make {}{}.\n", text::printable(plan.file.string()),
      report::counted(plan.scenarios, "scenario"), report::counted(methods, "method"), up_to,
      report::counted(plan.replications, "replication"), up_to,
      report::counted(plan.scenarios * methods * plan.replications, "fit"));

  std::vector<std::string> facts = plan.factor_levels;
  facts.push_back(report::counted(plan.rows, "row"));
  std::cout << fmt::format("\n{} has {}:\n\n", plan.scenarios > 1 ? "The first scenario" : "It",
                           text::printable(text::list_of(facts)));
  print_methods(plan.methods);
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

void print_costs(const services::PlanSummary& plan, const runner::Costs& costs, std::size_t jobs) {
  const char* const about = costs.is_lower_bound ? "over" : "about";
  std::cout << fmt::format("\nFrom a trial of {} in {}{}:\n\n",
                           report::counted(costs.fits_tried, "fit"),
                           report::counted(costs.scenarios_tried, "scenario"),
                           plan.has_precision_target ? ", if each runs to its 'max'" : "");
  std::cout << fmt::format("time    {} {} with {}\n", about,
                           duration_text(costs.seconds / static_cast<double>(jobs)),
                           report::counted(jobs, "job"));
  std::cout << fmt::format("memory  {} {} a job\n", about, size_text(costs.worker_bytes));
  std::cout << fmt::format("disk    {} {} for the store\n", about, size_text(costs.store_bytes));
}

class CheckPrinter : public services::CheckListener {
 public:
  void on_plan(const services::PlanSummary& plan) override {
    if (!std::exchange(is_first_, false)) std::cout << '\n';
    print_plan(plan);
    std::cout.flush();
  }

  void on_costs(const services::PlanSummary& plan, const runner::Costs& costs,
                std::size_t jobs) override {
    print_costs(plan, costs, jobs);
  }

 private:
  bool is_first_ = true;
};

}  // namespace

Exit check_command(const Words& words) {
  const CommandLine line(words, "check FILE.toml... [options]",
                         {set_option, plugins_option, commands_option});
  CheckPrinter printer;
  services::check_experiments(read_experiment_options(line), printer);
  return Exit::done;
}

}  // namespace thetahat::cli
