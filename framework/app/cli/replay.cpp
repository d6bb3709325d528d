#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/cli/command_line.hpp"
#include "app/services/recorded_fit.hpp"
#include "app/services/stored_plan.hpp"
#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "inference/solve/search_trace.hpp"
#include "study/runner/scenario_run.hpp"

namespace thetahat::cli {
namespace {

constexpr std::size_t most_points_traced = 500;
constexpr std::size_t most_parameters_traced = 8;

/// At once, as a crash may come next.
void say(const std::string& line) { std::cout << text::printable(line) << std::endl; }

/// From 0. It may be left out where there is no choice.
std::uint64_t read_place(const CommandLine& line, const std::string& option, std::uint64_t count) {
  if (count > 1 && !line.has(option)) {
    throw InputError("replay needs --" + option, fmt::format("give one from 1 to {}", count));
  }
  return line.count(option, count).value_or(1) - 1;
}

std::vector<std::size_t> read_methods(const CommandLine& line,
                                      const store::ScenarioEntry& scenario) {
  const std::optional<std::string> wanted = line.value("method");
  std::vector<std::size_t> methods;
  Words names;
  for (const store::Cell& cell : scenario.cells) {
    if (!wanted || cell.method == *wanted) methods.push_back(names.size());
    names.push_back(cell.method);
  }
  if (!methods.empty()) return methods;
  const std::string name = wanted.value_or("");
  throw InputError(fmt::format("there is no method '{}'", name), text::suggest(name, names));
}

/// While it lasts, each point that an optimizer tries is printed.
class PointPrinter {
 public:
  explicit PointPrinter(const std::vector<compiler::Parameter>& parameters)
      : parameters_(parameters) {
    solve::search_trace = [this](const model::Transform& coordinates, const double* point,
                                 double objective) {
      if (++points_ <= most_points_traced) print(coordinates, point, objective);
      if (points_ == most_points_traced + 1) say("  (later points are not shown)");
    };
  }
  PointPrinter(const PointPrinter&) = delete;
  PointPrinter& operator=(const PointPrinter&) = delete;
  ~PointPrinter() { solve::search_trace = nullptr; }

 private:
  /// The coordinates are a copy, as converting a point changes them.
  void print(model::Transform coordinates, const double* point, double objective) const {
    std::vector<double> values(parameters_.size());
    coordinates.to_parameters(point, values.data());
    std::string line = fmt::format("  point {}: objective {:.10g} at", points_, objective);
    const std::size_t shown = std::min(values.size(), most_parameters_traced);
    for (std::size_t i = 0; i < shown; ++i) {
      line += fmt::format("{} {} = {:.7g}", i == 0 ? "" : ",", parameters_[i].name, values[i]);
    }
    say(shown < values.size() ? line + ", ..." : line);
  }

  const std::vector<compiler::Parameter>& parameters_;
  std::size_t points_ = 0;
};

services::RecordedFit fit_again(runner::ScenarioRun& run, std::size_t method,
                                const store::Cell& cell, std::uint64_t replication) {
  store::Block block;
  block.reset({replication, 1}, cell.estimands.size(), cell.scores.size());
  run.fit(method, block, 0);
  run.finish(method, block);
  std::string bytes;
  block.pack(bytes);
  return services::fit_in(cell, {block.range(), bytes}, replication);
}

void print_fit(const services::RecordedFit& fit,
               const std::optional<services::RecordedFit>& stored) {
  std::size_t width = 0;
  for (const services::RecordedFit::Field& field : fit.fields)
    width = std::max(width, field.name.size());
  for (const auto& [name, value] : fit.fields) {
    if (!value.empty()) say(fmt::format("  {:<{}}  {}", name, width, value));
  }
  say(stored ? difference(fit, *stored).value_or("the store has the same bits")
             : "the store does not have this fit");
}

std::string describe(const store::Catalogue& catalogue, std::size_t scenario) {
  const store::ScenarioEntry& entry = catalogue.scenarios[scenario];
  Words facts;
  if (!entry.source.empty()) facts.push_back("data = " + entry.source);
  for (std::size_t k = 0; k < entry.levels.size(); ++k) {
    facts.push_back(catalogue.factors[k] + " = " + entry.levels[k]);
  }
  return fmt::format("scenario {}{}", scenario + 1,
                     facts.empty() ? "" : " (" + text::list_of(facts) + ")");
}

}  // namespace

Exit replay_command(const Words& words) {
  using Takes = Option::Takes;
  const CommandLine line(words, "replay RESULTS --scenario S --replication R [options]",
                         {{"scenario", Takes::one_value, "S", "its number in the tables"},
                          {"replication", Takes::one_value, "R", "likewise"},
                          {"method", Takes::one_value, "M", "its name (default: each in turn)"},
                          plugins_option,
                          commands_option});
  const store::Store store = store::Store::open_to_read(line.operands(1, 1)[0]);
  const store::Catalogue catalogue = store.catalogue();
  const std::size_t scenario = read_place(line, "scenario", catalogue.scenarios.size());
  const std::uint64_t replication =
      read_place(line, "replication", catalogue.replications_of(scenario));
  const std::vector<std::size_t> methods = read_methods(line, catalogue.scenarios.at(scenario));
  const loader::Registry registry(line.plugin_paths());
  const std::unique_ptr<plan::Plan> plan =
      services::plan_again(store, registry, line.has(commands_option.name));

  const plan::ScenarioPlan compiled = plan->compile(scenario);
  runner::ScenarioRun run(*plan, scenario);
  say(fmt::format("making the data of {}, replication {}", describe(catalogue, scenario),
                  replication + 1));
  run.generate(replication);
  bool all_are_usable = true;
  for (const std::size_t method : methods) {
    const store::Cell& cell = plan->catalogue().scenarios[scenario].cells[method];
    const fit::Method& code = compiled.methods[method].method;
    std::cout << '\n';
    say(fmt::format("fitting '{}' with {}", cell.method, code.estimator->name));
    const PointPrinter printer(code.model.parameters);
    const services::RecordedFit fit = fit_again(run, method, cell, replication);
    print_fit(fit, services::stored_fit(store, cell, replication));
    all_are_usable = all_are_usable && usable(fit.status);
  }
  return all_are_usable ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat::cli
