#include "app/services/replay.hpp"

#include <fmt/core.h>

#include "app/services/compute/stored_plan.hpp"
#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "study/runner/scenario_run.hpp"

namespace thetahat::services {
namespace {

/// The index, from 0, of the one among `count` that the user has chosen by its number.
std::uint64_t chosen_index(const std::string& option, std::optional<std::uint64_t> number,
                           std::uint64_t count) {
  if (!number && count > 1) {
    throw InputError("replay needs --" + option, fmt::format("give one from 1 to {}", count));
  }
  if (number && (*number < 1 || *number > count)) {
    throw InputError(fmt::format("--{} is '{}'", option, *number),
                     fmt::format("give a whole number from 1 to {}", count));
  }
  return number.value_or(1) - 1;
}

std::vector<std::size_t> chosen_methods(const std::optional<std::string>& wanted,
                                        const store::ScenarioEntry& scenario) {
  std::vector<std::size_t> methods;
  std::vector<std::string> names;
  for (const store::Cell& cell : scenario.cells) {
    if (!wanted || cell.method == *wanted) methods.push_back(names.size());
    names.push_back(cell.method);
  }
  if (!methods.empty()) return methods;
  const std::string name = wanted.value_or("");
  throw InputError(fmt::format("there is no method '{}'", name), text::suggest(name, names));
}

std::string describe_scenario(const store::Catalogue& catalogue, std::size_t scenario) {
  const store::ScenarioEntry& entry = catalogue.scenarios[scenario];
  std::vector<std::string> facts;
  if (!entry.source.empty()) facts.push_back("data = " + entry.source);
  for (std::size_t k = 0; k < entry.levels.size(); ++k) {
    facts.push_back(catalogue.factors[k] + " = " + entry.levels[k]);
  }
  return fmt::format("scenario {}{}", scenario + 1,
                     facts.empty() ? "" : " (" + text::list_of(facts) + ")");
}

/// Tells the listener of one fit's first `most_points` points, on the scale of the parameters.
solve::Trace trace_to(ReplayListener& listener, const std::vector<compiler::Parameter>& parameters,
                      std::size_t most_points) {
  return [&listener, &parameters, most_points, count = std::size_t{0}](
             const model::Transform& transform, const double* point, double objective) mutable {
    if (++count == most_points + 1) listener.on_trace_limit();
    if (count > most_points) return;
    std::vector<double> values(parameters.size());
    // Converting a point changes a transform, so a copy does it.
    model::Transform(transform).to_parameters(point, values.data());
    TracedPoint traced{count, objective};
    for (std::size_t i = 0; i < values.size(); ++i) {
      traced.parameters.push_back({parameters[i].name, values[i]});
    }
    listener.on_point(traced);
  };
}

RecordedFit fit_again(runner::ScenarioRun& run, std::size_t method, const store::Cell& cell,
                      std::uint64_t replication, solve::Trace trace) {
  const store::Block block = run.fit_alone(method, replication, std::move(trace));
  std::string bytes;
  block.pack(bytes);
  return fit_in(cell, {block.range(), bytes}, replication);
}

}  // namespace

bool replay_replication(const ReplayOptions& options, ReplayListener& listener) {
  const store::Store store = store::Store::open_to_read(options.folder);
  const store::Catalogue catalogue = store.catalogue();
  const std::size_t scenario =
      chosen_index("scenario", options.scenario, catalogue.scenarios.size());
  const std::uint64_t replication =
      chosen_index("replication", options.replication, catalogue.replications_of(scenario));
  const std::vector<std::size_t> methods =
      chosen_methods(options.method, catalogue.scenarios.at(scenario));
  const loader::Registry registry = options.plugins.load();
  const std::unique_ptr<plan::Plan> plan =
      plan_again(store, registry, options.plugins.allows_commands);

  const plan::ScenarioPlan compiled = plan->compile(scenario);
  runner::ScenarioRun run(*plan, scenario);
  listener.before_data(describe_scenario(catalogue, scenario), replication + 1);
  run.generate(replication);
  bool all_are_usable = true;
  for (const std::size_t method : methods) {
    const store::Cell& cell = plan->catalogue().scenarios[scenario].cells[method];
    const fit::Method& code = compiled.methods[method].method;
    listener.before_fit(cell.method, code.estimator->name);
    const RecordedFit fit =
        fit_again(run, method, cell, replication,
                  trace_to(listener, code.model.parameters, options.most_points_traced));
    listener.on_fit(fit, stored_fit(store, cell, replication));
    all_are_usable = all_are_usable && usable(fit.status);
  }
  return all_are_usable;
}

}  // namespace thetahat::services
