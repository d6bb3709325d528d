#include "app/services/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/services/cluster/shell_words.hpp"
#include "app/services/compute/completion.hpp"
#include "app/services/compute/solving.hpp"
#include "app/services/planning.hpp"
#include "app/services/results/manifest.hpp"
#include "app/services/results/results_folder.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/os/interruption.hpp"
#include "base/os/program.hpp"
#include "base/os/resources.hpp"
#include "base/os/tasks.hpp"
#include "base/text/text.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;

/// One experiment whose plan and results folder have passed every check.
struct PreparedRun {
  plan::Plan& plan;
  store::StoredRun run;
  fs::path folder;
  CompletionOptions completion;
  bool empties_store = false;
  bool prunes = false;
};

void refuse_shared_folders(const RunOptions& options) {
  std::vector<fs::path> folders;
  for (const fs::path& file : options.experiments.files) {
    const fs::path folder = results_folder(options.out, file);
    if (std::ranges::count(folders, folder) > 0) {
      throw InputError(fmt::format("two of the experiments would write to {}", folder.string()),
                       "rename one, or run them apart with different --out");
    }
    folders.push_back(folder);
  }
}

void choose_what_to_forget(PreparedRun& prepared, const RunOptions& options) {
  const store::StoredRun last = last_run_in(prepared.folder).value_or(store::StoredRun());
  std::vector<std::string> redone = options.redo;
  // A Slurm job that is requeued has already forgotten what it was to forget.
  if (last.identity != prepared.run.identity || !is_from_requeued_job(last.manifest)) {
    prepared.empties_store = options.is_fresh;
    prepared.completion.forgotten = methods_named(redone, prepared.plan);
  }
  // A shard that is resumed must not copy back, from the whole run, the results that it forgot.
  const std::vector<std::string> earlier = still_to_redo(last.manifest);
  for (const experiment::MethodEntry& method : prepared.plan.experiment().methods) {
    const std::string& name = method.name.text;
    if (std::ranges::count(redone, name) > 0) continue;
    if (options.is_fresh || std::ranges::count(earlier, name) > 0) redone.push_back(name);
  }
  prepared.completion.redone = methods_named(redone, prepared.plan);
  prepared.run.manifest = with_redone(prepared.run.manifest, redone);
}

PreparedRun prepare_run(plan::Plan& plan, const loader::Registry& registry,
                        const RunOptions& options, const std::optional<store::Shard>& shard,
                        std::size_t jobs) {
  if (shard) refuse_shards_of_search(plan.experiment());
  const fs::path& file = plan.experiment().text.file;
  const fs::path whole = results_folder(options.out, file);
  PreparedRun prepared{.plan = plan,
                       .run = describe_run(plan, shard),
                       .folder = shard ? shard_folder(whole, *shard) : whole,
                       .prunes = options.prunes};
  store::Store::require_writable(prepared.folder);
  prepared.run.manifest = start_manifest(plan, registry, prepared.folder);
  prepared.completion = {
      .jobs = jobs,
      .replay_command = {os::invocation_name(), "replay", path_operand(prepared.folder)}};
  append_plugin_options(prepared.completion.replay_command, options.experiments.plugins);
  if (!options.is_fresh) {
    refuse_other_experiment(prepared.folder, file);
    if (shard) refuse_other_experiment(prepared.completion.copy_from.emplace(whole), file);
  }
  choose_what_to_forget(prepared, options);
  require_free_names(prepared.folder, plan.catalogue(), prepared.run);
  return prepared;
}

RunStatus carry_out(const PreparedRun& prepared, ProgressListener& progress,
                    std::ostream& summary) {
  store::Store store = store::Store::open_to_write(prepared.folder, prepared.empties_store);
  complete_store(prepared.plan, prepared.run, store, prepared.completion, progress);
  if (prepared.prunes) prune(store, prepared.plan.catalogue());
  const bool all_have_fits = write_results(store, prepared.folder, summary);
  const std::optional<store::Shard>& shard = prepared.run.shard;
  errors::log_note((shard ? shard->name() + " is in " : "results are in ") +
                   text::printable(prepared.folder.string()));
  return all_have_fits ? RunStatus::done : RunStatus::no_usable_fit;
}

RunStatus carry_out_or_log(const PreparedRun& prepared, ProgressListener& progress,
                           std::ostream& summary) {
  try {
    return carry_out(prepared, progress, summary);
  } catch (const os::Interrupted&) {
    return RunStatus::interrupted;
  } catch (const InputError& error) {
    errors::log_error(error.what());
    return RunStatus::bad_input;
  } catch (const std::exception& error) {
    errors::log_error(text::printable(error.what()));
    return RunStatus::broke;
  }
}

}  // namespace

std::vector<ExperimentRun> run_experiments(const RunOptions& options,
                                           const std::optional<store::Shard>& shard,
                                           ProgressListener& progress, std::ostream& summary) {
  refuse_shared_folders(options);
  const loader::Registry registry = options.experiments.plugins.load();
  const std::size_t jobs = options.jobs.value_or(os::available_cores());
  os::set_task_processes(jobs);  // for reading large files
  std::deque<plan::Plan> plans = plan_experiments(options.experiments, registry);
  require_methods_to_redo(options.redo, plans);

  std::vector<PreparedRun> prepared;
  std::vector<ExperimentRun> runs;
  for (plan::Plan& plan : plans) {
    prepared.push_back(prepare_run(plan, registry, options, shard, jobs));
    runs.push_back({plan.experiment().text.file, prepared.back().folder});
  }
  if (runs.size() == 1) {
    runs[0].status = carry_out(prepared[0], progress, summary);
    return runs;
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    progress.start_experiment(runs[i].file);
    runs[i].status = carry_out_or_log(prepared[i], progress, summary);
    if (runs[i].status == RunStatus::interrupted) break;
  }
  return runs;
}

}  // namespace thetahat::services
