#include "app/services/compute/completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/services/compute/reuse.hpp"
#include "app/services/compute/solving.hpp"
#include "app/services/compute/store_writer.hpp"
#include "app/services/results/manifest.hpp"
#include "app/services/results/manifest_changes.hpp"
#include "base/errors/log.hpp"
#include "base/numerics/hash.hpp"
#include "base/os/interruption.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "study/measures/precision.hpp"
#include "study/runner/worker.hpp"
#include "study/store/key_ranges.hpp"

namespace thetahat::services {
namespace {

/// A hash of all that the tables depend on. Comments and the places of files do not count.
std::string identity_of(const plan::Plan& plan) {
  const store::Catalogue& catalogue = plan.catalogue();
  const experiment::Experiment& experiment = plan.experiment();
  const experiment::PrecisionTarget target =
      experiment.target.value_or(experiment::PrecisionTarget());
  std::string hash = numerics::hash_text(fmt::format(
      "{} {} {} {} {}", catalogue.replications, target.mcse, experiment.timeout.value_or(0),
      target.measure.text, fmt::join(catalogue.factors, "\n")));
  if (const store::Goal& goal = catalogue.goal; goal.levels > 0)
    hash += fmt::format("{} {} {} {} {}", goal.step, goal.levels, goal.estimand, goal.measure,
                        goal.target);
  for (const store::ScenarioEntry& scenario : catalogue.scenarios) {
    hash += fmt::format("{}\n{}\n", scenario.source, fmt::join(scenario.levels, "\n"));
    for (const store::Cell& cell : scenario.cells) {
      hash += cell.key + cell.method + (cell.is_hidden ? "\nhidden" : "");
      for (const store::EstimandEntry& estimand : cell.estimands) {
        hash += '\n' + text::shortest(estimand.null_value);
      }
    }
    hash = numerics::hash_text(hash);
  }
  return hash;
}

/// Raises the scenario's replications, and gives true, if it is not yet precise enough.
bool extend_scenario(store::Catalogue& catalogue, std::size_t scenario,
                     const experiment::PrecisionTarget& target, const store::Store& store) {
  const std::uint64_t done = catalogue.replications_of(scenario);
  const std::string measure = text::printable(target.measure.text);
  const std::optional<double> error =
      measures::largest_error(store, catalogue.scenarios[scenario], done, target.measure.text);
  if (!error) {
    errors::log_warning(
        fmt::format("scenario {} gives no {} to make precise, so it stops at {} replications",
                    scenario + 1, measure, done));
  } else if (*error > target.mcse && done == catalogue.replications) {
    errors::log_warning(
        fmt::format("scenario {} stops at its 'max', where the error of {} is still {:.2g}",
                    scenario + 1, measure, *error));
  } else if (*error > target.mcse) {
    catalogue.scenarios[scenario].stopped_at =
        std::min(measures::next_look(done, *error, target.mcse), catalogue.replications);
    return true;
  }
  return false;
}

/// Sequential stopping: each round computes the open scenarios up to their next look, at which a
/// scenario closes if its Monte Carlo error meets the target.
template <class Compute>
void run_to_precision(const experiment::PrecisionTarget& target, store::Catalogue& catalogue,
                      const std::optional<store::Shard>& shard, const store::Store& store,
                      Compute compute_missing) {
  std::vector<std::size_t> open;
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    if (shard_range(catalogue, scenario, shard).count == 0) continue;
    catalogue.scenarios[scenario].stopped_at =
        std::min(measures::replications_a_look, catalogue.replications);
    open.push_back(scenario);
  }
  const errors::WarningRecord record;
  while (!open.empty()) {
    compute_missing();
    std::erase_if(open, [&](std::size_t scenario) {
      return !extend_scenario(catalogue, scenario, target, store);
    });
  }
  for (std::string& warning : record.warnings()) catalogue.warnings.push_back(std::move(warning));
}

/// Notes what has changed, for each method that had results under other keys and now lacks some.
void explain_recomputing(const plan::Plan& plan, const store::StoredRun& run,
                         const store::Store& store) {
  const store::StoredRun last = store.run();
  if (last.manifest.empty() || last.identity == run.identity) return;
  const store::Catalogue before = store.catalogue();
  const std::vector<store::Cell>& old_cells = before.scenarios.at(0).cells;
  std::map<std::string, std::vector<std::string>> methods_by_reason;
  for (std::size_t method = 0; method < plan.experiment().methods.size(); ++method) {
    const std::string& name = plan.experiment().methods[method].name.text;
    const auto old = std::ranges::find(old_cells, name, &store::Cell::method);
    const bool is_alone = old_cells.size() == 1 && plan.experiment().methods.size() == 1;
    if (old == old_cells.end() && !is_alone) continue;
    std::set<std::string> dropped;
    for (const store::KeyRange& results :
         key_ranges_of(before, std::nullopt, is_alone ? 0 : old - old_cells.begin())) {
      dropped.insert(results.key);
    }
    for (const store::KeyRange& results : key_ranges_of(plan.catalogue(), std::nullopt, method))
      dropped.erase(results.key);
    if (dropped.empty() ||
        gaps_in(store, key_ranges_of(plan.catalogue(), run.shard, method)).empty())
      continue;
    const std::vector<std::string> changes =
        manifest_differences(last.manifest, run.manifest, name);
    methods_by_reason[changes.empty() ? "its inputs" : text::list_of(changes)].push_back(
        "'" + name + "'");
  }
  for (const auto& [reason, methods] : methods_by_reason) {
    errors::log_note(text::printable(
        fmt::format("recomputing {}, after a change to {}", text::list_of(methods), reason)));
  }
}

void begin_run(const plan::Plan& plan, const store::StoredRun& run, store::Store& store,
               const CompletionOptions& options) {
  keep_reusable(plan, plan.catalogue(), run, store, options);
  with_salvage(store, [&] {
    explain_recomputing(plan, run, store);
    const experiment::ExperimentText& text = plan.experiment().text;
    store.set_experiment({std::filesystem::absolute(text.file), text.toml, text.overrides});
    store.set_run(run);
    store.set_catalogue(plan.catalogue());
  });
}

/// Adds the levels that [solve] tries next, and gives whether there are any.
bool extend_search(plan::Plan& plan, LevelChooser& chooser, const store::StoredRun& run,
                   store::Store& store, const CompletionOptions& options) {
  const plan::Plan::Levels levels = chooser.next(plan.catalogue(), store);
  if (levels.empty()) return false;
  plan.add_levels(levels);
  store::Catalogue added = plan.catalogue();
  std::erase_if(added.scenarios, [&](const store::ScenarioEntry& entry) {
    return !levels.contains({entry.setting, entry.level});
  });
  keep_reusable(plan, added, run, store, options);
  store.set_catalogue(plan.catalogue());
  return true;
}

RunStatistics compute_rounds(plan::Plan& plan, const store::StoredRun& run, store::Store& store,
                             StoreWriter& writer, const CompletionOptions& options) {
  const std::optional<store::Shard>& shard = run.shard;
  RunStatistics statistics{.started = std::chrono::system_clock::now(),
                           .jobs = std::min(options.jobs, plan.most_workers())};
  const auto start = std::chrono::steady_clock::now();
  store::Catalogue catalogue = plan.catalogue();
  const auto compute_missing = [&] {
    const std::vector<runner::Task> work = runner::missing_work(catalogue, shard, store);
    statistics.fits_computed += count_fits(work);
    writer.start_round(count_fits(work));
    run_work(plan, work, options.jobs, writer);
    writer.end_round();
  };
  if (const std::optional<experiment::PrecisionTarget>& target = plan.experiment().target) {
    run_to_precision(*target, catalogue, shard, store, compute_missing);
    store.set_catalogue(catalogue);
  } else {
    compute_missing();
    for (LevelChooser chooser;
         plan.experiment().solve && extend_search(plan, chooser, run, store, options);) {
      catalogue = plan.catalogue();
      compute_missing();
    }
  }
  const std::uint64_t all_fits = count_fits(runner::all_work(catalogue, shard));
  statistics.fits_reused = all_fits - std::min(all_fits, statistics.fits_computed);
  statistics.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return statistics;
}

}  // namespace

store::StoredRun describe_run(const plan::Plan& plan, std::optional<store::Shard> shard) {
  if (shard) shard->has_whole_scenarios = plan.experiment().target.has_value();
  return {identity_of(plan), runner::time_limit_of(plan.experiment()), shard};
}

void complete_store(plan::Plan& plan, store::StoredRun run, store::Store& store,
                    const CompletionOptions& options, ProgressListener& progress) {
  begin_run(plan, run, store, options);
  RunStatistics statistics;
  {
    const os::DeferredInterruption until_committed;
    StoreWriter writer(plan.catalogue(), store, options.replay_command, progress);
    const auto save = [&] {
      writer.end_round();
      store.commit();
    };
    try {
      statistics = compute_rounds(plan, run, store, writer, options);
    } catch (const os::Interrupted&) {
      save();
      throw;
    } catch (const runner::WorkerFailure&) {
      save();
      throw;
    } catch (const InputError&) {
      if (plan.experiment().solve) save();  // A later level may be a mistake.
      throw;
    }
    run.manifest = finish_manifest(run.manifest, run.shard, statistics);
    store.set_run(run);
    store.commit();
  }
  os::stop_if_interrupted();
  if (statistics.fits_reused == 0) return;
  errors::log_note(fmt::format("reusing {} of {} fits from the store",
                               report::grouped(statistics.fits_reused),
                               report::grouped(statistics.fits_reused + statistics.fits_computed)));
}

}  // namespace thetahat::services
