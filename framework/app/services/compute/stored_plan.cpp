#include "app/services/compute/stored_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/services/results/manifest.hpp"
#include "app/services/results/manifest_changes.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/plan/programs.hpp"

namespace thetahat::services {
namespace {

void require_same_keys(const store::Store& store, const plan::Plan& plan,
                       const loader::Registry& registry) {
  const store::Catalogue stored = store.catalogue();
  const store::Catalogue& planned = plan.catalogue();
  const auto same_keys = [](const store::ScenarioEntry& a, const store::ScenarioEntry& b) {
    return std::ranges::equal(a.cells, b.cells, {}, &store::Cell::key, &store::Cell::key);
  };
  const auto [old, fresh] = std::ranges::mismatch(stored.scenarios, planned.scenarios, same_keys);
  if (old == stored.scenarios.end() && fresh == planned.scenarios.end()) return;
  const std::vector<std::string> changes =
      manifest_differences(store.run().manifest, start_manifest(plan, registry, "."));
  throw InputError(fmt::format("scenario {} cannot be recomputed: {} {} changed since the run",
                               old - stored.scenarios.begin() + 1,
                               changes.empty() ? "an input" : text::list_of(changes),
                               changes.size() > 1 ? "have" : "has"),
                   "restore it and give the run's --plugins, or run the experiment again");
}

}  // namespace

std::unique_ptr<plan::Plan> plan_again(const store::Store& store, const loader::Registry& registry,
                                       bool allows_commands) {
  const auto [file, toml, overrides] = store.experiment();
  experiment::Experiment experiment = experiment::read_experiment({file, toml, overrides});
  refuse_piped_data(experiment);
  std::unique_ptr<plan::Plan> plan;
  try {
    if (!allows_commands) plan::refuse_programs(experiment, registry);
    plan = std::make_unique<plan::Plan>(std::move(experiment), registry);
    plan::Plan::Levels tried;
    const store::Catalogue stored = store.catalogue();
    for (const store::ScenarioEntry& entry : stored.scenarios) {
      if (entry.level > 0 && entry.setting < plan->catalogue().scenarios.size())
        tried.emplace(entry.setting, entry.level);
    }
    plan->add_levels(tried);
  } catch (const InputError&) {
    errors::log_warning(
        "recomputing needs the data files where the run found them, and its options");
    throw;
  }
  require_same_keys(store, *plan, registry);
  return plan;
}

}  // namespace thetahat::services
