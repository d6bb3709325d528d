#include "cli/stored_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/manifest.hpp"
#include "cli/manifest_changes.hpp"
#include "diagnostics/input_error.hpp"
#include "diagnostics/log.hpp"
#include "diagnostics/text.hpp"
#include "plan/lending.hpp"

namespace thetahat {
namespace {

void require_same_keys(const Store& store, const Plan& plan, const Registry& registry) {
  const Catalogue stored = store.catalogue();
  const Catalogue& planned = plan.catalogue();
  const auto same_keys = [](const ScenarioEntry& a, const ScenarioEntry& b) {
    return std::ranges::equal(a.cells, b.cells, {}, &Cell::key, &Cell::key);
  };
  const auto [old, fresh] = std::ranges::mismatch(stored.scenarios, planned.scenarios, same_keys);
  if (old == stored.scenarios.end() && fresh == planned.scenarios.end()) return;
  const Words changes =
      manifest_differences(store.run().manifest, start_manifest(plan, registry, "."));
  throw InputError(fmt::format("scenario {} cannot be recomputed: {} {} changed since the run",
                               old - stored.scenarios.begin() + 1,
                               changes.empty() ? "an input" : list_of(changes),
                               changes.size() > 1 ? "have" : "has"),
                   "restore it and give the run's --plugins, or run the experiment again");
}

}  // namespace

std::unique_ptr<Plan> plan_again(const Store& store, const Registry& registry,
                                 bool allows_commands) {
  const auto [file, toml, overrides] = store.experiment();
  Experiment experiment = read_experiment({file, toml, overrides});
  refuse_piped_data(experiment);
  std::unique_ptr<Plan> plan;
  try {
    if (!allows_commands) refuse_programs(experiment, registry);
    plan = std::make_unique<Plan>(std::move(experiment), registry);
  } catch (const InputError&) {
    log_warning("recomputing needs the data files where the run found them, and its options");
    throw;
  }
  require_same_keys(store, *plan, registry);
  return plan;
}

}  // namespace thetahat
