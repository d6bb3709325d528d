#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/cli/plans.hpp"
#include "app/cli/run_options.hpp"
#include "app/cli/shard_option.hpp"
#include "app/services/computing.hpp"
#include "app/services/manifest.hpp"
#include "app/services/results_folder.hpp"
#include "app/services/shell_words.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/os/interruption.hpp"
#include "base/os/program.hpp"
#include "base/os/tasks.hpp"
#include "base/text/text.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::cli {
namespace {

namespace fs = std::filesystem;

/// One of the command's experiments, checked and ready.
struct Job {
  const plan::Plan& plan;
  store::StoredRun run;
  fs::path folder;
  services::RunSettings settings;
  bool is_fresh = false;
  bool prunes = false;
  std::optional<Exit> outcome;
};

void refuse_shared_folders(const CommandLine& line) {
  std::vector<fs::path> folders;
  for (const std::string& file : line.operands(1)) {
    const fs::path folder = results_folder(line, file);
    if (std::ranges::count(folders, folder) > 0) {
      throw InputError(fmt::format("two of the experiments would write to {}", folder.string()),
                       "rename one, or run them apart with different --out");
    }
    folders.push_back(folder);
  }
}

void choose_what_to_forget(Job& job, const CommandLine& line) {
  const store::StoredRun last = services::last_run_in(job.folder).value_or(store::StoredRun());
  Words redone = line.values(redo_option.name);
  // A job that is requeued has already forgotten what it was to forget.
  if (last.identity != job.run.identity || !services::is_from_this_job(last.manifest)) {
    job.is_fresh = line.has(fresh_option.name);
    job.settings.forgotten = methods_named(redone, job.plan);
  }
  // A shard that is resumed must not borrow back what it forgot.
  const Words earlier = services::still_to_redo(last.manifest);
  for (const experiment::MethodEntry& method : job.plan.experiment().methods) {
    const std::string& name = method.name.text;
    if (std::ranges::count(redone, name) > 0) continue;
    if (line.has(fresh_option.name) || std::ranges::count(earlier, name) > 0)
      redone.push_back(name);
  }
  job.settings.redone = methods_named(redone, job.plan);
  job.run.manifest = services::with_redone(job.run.manifest, redone);
}

Job prepare(const plan::Plan& plan, const loader::Registry& registry, const CommandLine& line,
            const std::optional<store::Shard>& shard) {
  const fs::path whole = results_folder(line, plan.experiment().text.file);
  Job job{plan, services::describe_run(plan, shard), shard ? shard_folder(whole, *shard) : whole};
  store::Store::require_writable(job.folder);
  job.run.manifest = services::start_manifest(plan, registry, job.folder);
  job.settings = {.jobs = read_jobs(line),
                  .shows_progress = !line.has(quiet_option.name),
                  .replay = {os::invocation_name(), "replay", services::path_operand(job.folder)}};
  for (const std::string& word : line.repeat({plugins_option, commands_option})) {
    job.settings.replay.push_back(word);
  }
  job.prunes = line.has(prune_option.name);
  if (!line.has(fresh_option.name)) {
    services::refuse_namesake(job.folder, plan.experiment().text.file);
    if (shard)
      services::refuse_namesake(job.settings.lender.emplace(whole), plan.experiment().text.file);
  }
  choose_what_to_forget(job, line);
  services::require_free_names(job.folder, plan.catalogue(), job.run);
  return job;
}

Exit carry_out(const Job& job) {
  store::Store store = store::Store::open_to_write(job.folder, job.is_fresh);
  complete(job.plan, job.run, store, job.settings);
  if (job.prunes) prune(store, job.plan.catalogue());
  const bool all_have_fits = services::publish(store, job.folder);
  const std::optional<store::Shard>& shard = job.run.shard;
  errors::log_note((shard ? shard->name() + " is in " : "results are in ") +
                   text::printable(job.folder.string()));
  return all_have_fits ? Exit::done : Exit::no_usable_fit;
}

Exit carry_out_or_log(const Job& job) {
  try {
    return carry_out(job);
  } catch (const os::Interrupted&) {
    return Exit::interrupted;
  } catch (const InputError& error) {
    errors::log_error(error.what());
    return Exit::bad_input;
  } catch (const std::exception& error) {
    errors::log_error(text::printable(error.what()));
    return Exit::broke;
  }
}

const char* describe(std::optional<Exit> outcome) {
  if (!outcome) return "not started";
  switch (*outcome) {
    case Exit::done: return "done";
    case Exit::no_usable_fit: return "done, but a method has no usable fit";
    case Exit::interrupted: return "interrupted";
    default: return "failed";
  }
}

void print_summary(const std::vector<Job>& jobs) {
  std::cout << "\n== summary\n";
  for (const Job& job : jobs) {
    std::cout << text::printable(fmt::format("{} into {}: {}",
                                             job.plan.experiment().text.file.string(),
                                             job.folder.string(), describe(job.outcome)))
              << '\n';
  }
}

/// One's failure does not stop the rest. The status is the gravest of theirs.
Exit carry_out_all(std::vector<Job>& jobs) {
  for (Job& job : jobs) {
    std::cout << (&job == jobs.data() ? "" : "\n")
              << "== " << text::printable(job.plan.experiment().text.file.string()) << std::endl;
    job.outcome = carry_out_or_log(job);
    if (job.outcome == Exit::interrupted) break;
  }
  print_summary(jobs);
  os::stop_if_interrupted();
  for (const Exit status : {Exit::broke, Exit::bad_input, Exit::no_usable_fit}) {
    if (std::ranges::any_of(jobs, [&](const Job& job) { return job.outcome == status; })) {
      return status;
    }
  }
  return Exit::done;
}

}  // namespace

Exit run_command(const Words& words) {
  std::vector<Option> options = run_options();
  options.push_back(shard_option);
  const CommandLine line(words, "run FILE.toml... [options]", options);
  if (line.has(quiet_option.name)) set_verbosity(errors::Verbosity::warnings);
  const std::optional<store::Shard> shard = read_shard(line);
  refuse_shared_folders(line);
  const loader::Registry registry(line.plugin_paths());
  os::set_task_processes(read_jobs(line));  // for reading large files
  const std::deque<plan::Plan> plans = plan_all(line, registry);
  check_redone(line, plans);
  std::vector<Job> jobs;
  jobs.reserve(plans.size());
  for (const plan::Plan& plan : plans) jobs.push_back(prepare(plan, registry, line, shard));
  return jobs.size() == 1 ? carry_out(jobs[0]) : carry_out_all(jobs);
}

}  // namespace thetahat::cli
