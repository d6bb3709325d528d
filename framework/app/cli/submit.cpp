#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "app/cli/plans.hpp"
#include "app/cli/run_options.hpp"
#include "app/services/computing.hpp"
#include "app/services/manifest.hpp"
#include "app/services/results_folder.hpp"
#include "app/services/reuse.hpp"
#include "app/services/shell_words.hpp"
#include "app/services/slurm.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/os/program.hpp"
#include "base/text/text.hpp"
#include "study/store/store_file.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* shard_script = "shard.sh";
constexpr const char* merge_script = "merge.sh";

bool has_no_work(const fs::path& folder, const plan::Plan& plan, const store::StoredRun& run) {
  try {
    return services::is_up_to_date(plan, run, store::Store::open_to_read(folder));
  } catch (const InputError&) {
    return false;  // The shard's own run starts the store, or says what is wrong with it.
  }
}

Words joined(std::initializer_list<Words> lists) {
  Words all;
  for (const Words& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

class Submission {
 public:
  Submission(const CommandLine& line, std::uint64_t shards, Words sbatch_options)
      : line_(line),
        shards_(shards),
        sbatch_options_(std::move(sbatch_options)),
        file_(line.operands(1, 1)[0]),
        results_(results_folder(line, file_)),
        logs_(results_.string() + ".slurm") {}

  /// Throws an InputError if a folder cannot be used, as when its shard is still running.
  std::vector<std::uint64_t> shards_left(const plan::Plan& plan,
                                         const loader::Registry& registry) const {
    const bool is_fresh = line_.has(fresh_option.name);
    store::Store::require_writable(results_);
    if (!is_fresh) services::refuse_namesake(results_, file_);
    store::StoredRun run = services::describe_run(plan, std::nullopt);
    run.manifest = services::start_manifest(plan, registry, results_);
    services::require_free_names(results_, plan.catalogue(), run);
    std::vector<std::uint64_t> numbers;
    for (store::Shard shard{1, shards_, plan.experiment().target.has_value()};
         shard.number <= shards_; ++shard.number) {
      const fs::path folder = shard_folder(results_, shard);
      store::Store::require_writable(folder);
      if (!is_fresh) services::refuse_namesake(folder, file_);
      run.shard = shard;
      if (is_fresh || line_.has(redo_option.name) || !has_no_work(folder, plan, run)) {
        numbers.push_back(shard.number);
      }
    }
    return numbers;
  }

  /// Done here and not by the jobs, as some of those may start twice, or never.
  void forget_results(const plan::Plan& plan) const {
    const bool is_fresh = line_.has(fresh_option.name);
    const std::vector<std::size_t> redone = methods_named(line_.values(redo_option.name), plan);
    if (!is_fresh && redone.empty()) return;
    std::vector<fs::path> folders{results_};
    for (store::Shard shard{1, shards_}; shard.number <= shards_; ++shard.number)
      folders.push_back(shard_folder(results_, shard));
    std::erase_if(folders, [](const fs::path& folder) {
      return !store::has_contents(folder / store::store_file);
    });
    if (!folders.empty())
      services::require_acceptable(sbatch_options_, {services::path_operand(logs_ / merge_script)});
    for (const fs::path& folder : folders) {
      store::Store store = store::Store::open_to_write(folder, is_fresh);
      forget_methods(store, plan.catalogue(), redone);
      store.commit();
    }
  }

  /// A task's shard is its index, plus the script's argument if it has one.
  void write_scripts() const {
    std::vector<Option> options = run_options();
    std::erase_if(options, [](const Option& option) {
      return option.name == fresh_option.name || option.name == redo_option.name;
    });
    const Words run =
        joined({{program_, "run", services::path_operand(file_)}, line_.repeat(options)});
    const Words merge = joined({{program_, "merge", "--out", services::path_operand(results_)},
                                line_.repeat({prune_option, quiet_option})});
    store::create_folder(logs_);
    report::OutputFolder output(logs_);
    output.write(shard_script, services::job_script(fmt::format(
                                   R"-({} --shard "$((SLURM_ARRAY_TASK_ID + ${{1:-0}}))/{}")-",
                                   services::shell_line(run), shards_)));
    output.write(merge_script,
                 services::job_script(
                     fmt::format("{} {}.shard-*-of-{}", services::shell_line(merge),
                                 services::shell_word(services::path_operand(results_)), shards_)));
    output.commit();
  }

  /// Gives the jobs. A cluster limits an array's indices (MaxArraySize, by default to 1,000), so
  /// the arrays are halved until it takes them.
  Words send_shards(std::span<const std::uint64_t> numbers) const {
    Words jobs;
    for (std::uint64_t greatest_index = shards_; !numbers.empty();) {
      const std::uint64_t offset = numbers.back() <= greatest_index ? 0 : numbers.front() - 1;
      const auto part = numbers.first(std::ranges::upper_bound(numbers, offset + greatest_index) -
                                      numbers.begin());
      try {
        jobs.push_back(send_array(part, offset));
      } catch (const services::ArrayRefused&) {
        if ((greatest_index /= 2) == 0) throw;
        continue;
      }
      std::cout << fmt::format("job {}: shards {} of {}", jobs.back(), services::array_of(part),
                               shards_)
                << std::endl;
      numbers = numbers.subspan(part.size());
    }
    return jobs;
  }

  /// It runs even if a shard fails: it then says which, where it would otherwise wait for ever.
  std::string send_merge(const Words& after) const {
    const std::string dependency = fmt::format("--dependency=afterany:{}", fmt::join(after, ":"));
    return send("merge", "merge.log", after.empty() ? Words() : Words{dependency},
                {services::path_operand(logs_ / merge_script)});
  }

  const fs::path& results() const { return results_; }
  const fs::path& logs() const { return logs_; }

 private:
  std::string send_array(std::span<const std::uint64_t> numbers, std::uint64_t offset) const {
    Words script{services::path_operand(logs_ / shard_script)};
    if (offset > 0) script.push_back(std::to_string(offset));
    return send("shard", offset == 0 ? "shard-%a.log" : fmt::format("shard-{}+%a.log", offset),
                {"--array=" + services::array_of(numbers, offset)}, script);
  }

  /// The user's options may override the name and the log.
  std::string send(const std::string& role, const std::string& log, const Words& fixed,
                   const Words& script) const {
    const Words defaults{
        "--job-name=thetahat-" + role,
        "--output=" + services::literal_in_pattern(fs::absolute(logs_)) + '/' + log};
    return services::sbatch(joined({defaults, sbatch_options_, fixed}), script);
  }

  const CommandLine& line_;
  std::uint64_t shards_;
  Words sbatch_options_;
  fs::path file_, results_, logs_;
  std::string program_ = fs::canonical(os::program_file());
};

void warn_of_idle_shards(const plan::Plan& plan, std::uint64_t shards) {
  const store::Catalogue& catalogue = plan.catalogue();
  const bool has_target = plan.experiment().target.has_value();
  const std::uint64_t parts =
      catalogue.scenarios.size() * (has_target ? 1 : catalogue.replications);
  if (parts >= shards) return;
  errors::log_warning(
      fmt::format("only {} of the {} shards will have work, as {} is never divided", parts, shards,
                  has_target ? "a scenario with a precision target" : "a data set"));
}

}  // namespace

Exit submit_command(const Words& words) {
  std::vector<Option> options = run_options();
  options.insert(options.begin(), {"shards", Option::Takes::one_value, "N", "tasks in the array"});
  const auto divide = std::ranges::find(words, "--");
  const CommandLine line({words.begin(), divide},
                         "submit FILE.toml --shards N [options] [-- sbatch options]", options);
  if (line.has(quiet_option.name)) set_verbosity(errors::Verbosity::warnings);
  const std::optional<std::uint64_t> shards = line.count("shards", store::most_shards);
  if (!shards) throw InputError("submit needs --shards", "say how many jobs are to share the work");
  const Words sbatch_options(divide == words.end() ? divide : divide + 1, words.end());
  services::refuse_clashing_options(sbatch_options);
  read_jobs(line);  // so that a mistake is found here, and not in every job
  const Submission submission(line, *shards, sbatch_options);
  const loader::Registry registry(line.plugin_paths());
  const std::deque<plan::Plan> plans = plan_all(line, registry);
  check_redone(line, plans);
  refuse_piped_data(plans[0].experiment());
  warn_of_idle_shards(plans[0], *shards);

  const std::vector<std::uint64_t> shards_left = submission.shards_left(plans[0], registry);
  if (shards_left.empty()) errors::log_note("every shard is finished already");
  submission.write_scripts();
  submission.forget_results(plans[0]);
  const std::string merge_job = submission.send_merge(submission.send_shards(shards_left));
  std::cout << fmt::format("job {}: the merge into {}\n", merge_job,
                           text::printable(submission.results().string()));
  errors::log_note(fmt::format("logs go to {}; if a job fails, submit again to finish what is left",
                               text::printable(submission.logs().string())));
  return Exit::done;
}

}  // namespace thetahat::cli
