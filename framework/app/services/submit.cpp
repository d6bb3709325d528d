#include "app/services/submit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/services/cluster/shell_words.hpp"
#include "app/services/cluster/slurm.hpp"
#include "app/services/compute/completion.hpp"
#include "app/services/compute/reuse.hpp"
#include "app/services/compute/solving.hpp"
#include "app/services/planning.hpp"
#include "app/services/results/manifest.hpp"
#include "app/services/results/results_folder.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/store/store_file.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;

constexpr const char* shard_script = "shard.sh";
constexpr const char* merge_script = "merge.sh";

bool has_no_work(const fs::path& folder, const plan::Plan& plan, const store::StoredRun& run) {
  try {
    return is_up_to_date(plan, run, store::Store::open_to_read(folder));
  } catch (const InputError&) {
    return false;  // The shard's own run starts the store, or says what is wrong with it.
  }
}

Words joined(std::initializer_list<Words> lists) {
  Words all;
  for (const Words& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// The options of each shard's `thetahat run`, less `--fresh` and `--redo`: see `forget_results`.
Words shard_options(const RunOptions& run) {
  Words words;
  if (run.out) append_option(words, "--out", *run.out);
  if (run.jobs) append_option(words, "--jobs", std::to_string(*run.jobs));
  for (const std::string& change : run.experiments.overrides) append_option(words, "--set", change);
  append_plugin_options(words, run.experiments.plugins);
  return words;
}

class Submission {
 public:
  explicit Submission(const SubmitOptions& options)
      : options_(options),
        shards_(options.shards),
        file_(options.run.experiments.files.at(0)),
        results_(results_folder(options.run.out, file_)),
        logs_(results_.string() + ".slurm") {}

  /// The numbers of the shards that have work to do. Throws an InputError if a folder cannot be
  /// used, as when its shard is still running.
  std::vector<std::uint64_t> shards_left(const plan::Plan& plan,
                                         const loader::Registry& registry) const {
    const bool is_fresh = options_.run.is_fresh;
    store::Store::require_writable(results_);
    if (!is_fresh) refuse_other_experiment(results_, file_);
    store::StoredRun run = describe_run(plan, std::nullopt);
    run.manifest = start_manifest(plan, registry, results_);
    require_free_names(results_, plan.catalogue(), run);
    std::vector<std::uint64_t> numbers;
    for (store::Shard shard{1, shards_, plan.experiment().target.has_value()};
         shard.number <= shards_; ++shard.number) {
      const fs::path folder = shard_folder(results_, shard);
      store::Store::require_writable(folder);
      if (!is_fresh) refuse_other_experiment(folder, file_);
      run.shard = shard;
      if (is_fresh || !options_.run.redo.empty() || !has_no_work(folder, plan, run)) {
        numbers.push_back(shard.number);
      }
    }
    return numbers;
  }

  /// Applies `--fresh` and `--redo`. The jobs must not, as a job may start twice, or never.
  void forget_results(const plan::Plan& plan) const {
    const bool is_fresh = options_.run.is_fresh;
    const std::vector<std::size_t> redone = methods_named(options_.run.redo, plan);
    if (!is_fresh && redone.empty()) return;
    std::vector<fs::path> folders{results_};
    for (store::Shard shard{1, shards_}; shard.number <= shards_; ++shard.number)
      folders.push_back(shard_folder(results_, shard));
    std::erase_if(folders, [](const fs::path& folder) {
      return !store::has_contents(folder / store::store_file);
    });
    if (!folders.empty())
      require_acceptable(options_.sbatch_options, {path_operand(logs_ / merge_script)});
    for (const fs::path& folder : folders) {
      store::Store store = store::Store::open_to_write(folder, is_fresh);
      forget_methods(store, plan.catalogue(), redone);
      store.commit();
    }
  }

  /// A task's shard is its index, plus the script's argument if it has one.
  void write_scripts() const {
    Words for_both;
    if (options_.run.prunes) for_both.emplace_back("--prune");
    if (options_.has_quiet_jobs) for_both.emplace_back("--quiet");
    const std::string program = options_.program;
    const Words run =
        joined({{program, "run", path_operand(file_)}, shard_options(options_.run), for_both});
    const Words merge = joined({{program, "merge", "--out", path_operand(results_)}, for_both});
    store::create_folder(logs_);
    report::OutputFolder output(logs_);
    output.write(shard_script,
                 job_script(fmt::format(R"-({} --shard "$((SLURM_ARRAY_TASK_ID + ${{1:-0}}))/{}")-",
                                        shell_line(run), shards_)));
    output.write(merge_script,
                 job_script(fmt::format("{} {}.shard-*-of-{}", shell_line(merge),
                                        shell_word(path_operand(results_)), shards_)));
    output.commit();
  }

  /// Returns the arrays' job numbers. A cluster limits an array's indices (MaxArraySize, by default
  /// to 1,000), so the arrays are halved until sbatch takes them.
  Words send_shards(std::span<const std::uint64_t> numbers,
                    const std::function<void(const SubmittedArray&)>& on_array) const {
    Words jobs;
    for (std::uint64_t greatest_index = shards_; !numbers.empty();) {
      const std::uint64_t offset = numbers.back() <= greatest_index ? 0 : numbers.front() - 1;
      const auto part = numbers.first(std::ranges::upper_bound(numbers, offset + greatest_index) -
                                      numbers.begin());
      try {
        jobs.push_back(send_array(part, offset));
      } catch (const ArrayRefused&) {
        if ((greatest_index /= 2) == 0) throw;
        continue;
      }
      on_array({jobs.back(), array_of(part)});
      numbers = numbers.subspan(part.size());
    }
    return jobs;
  }

  /// The merge starts even if a shard fails, and then names that shard. It would otherwise never
  /// start.
  std::string send_merge(const Words& after) const {
    const std::string dependency = fmt::format("--dependency=afterany:{}", fmt::join(after, ":"));
    return send("merge", "merge.log", after.empty() ? Words() : Words{dependency},
                {path_operand(logs_ / merge_script)});
  }

  const fs::path& results() const { return results_; }
  const fs::path& logs() const { return logs_; }

 private:
  std::string send_array(std::span<const std::uint64_t> numbers, std::uint64_t offset) const {
    Words script{path_operand(logs_ / shard_script)};
    if (offset > 0) script.push_back(std::to_string(offset));
    return send("shard", offset == 0 ? "shard-%a.log" : fmt::format("shard-{}+%a.log", offset),
                {"--array=" + array_of(numbers, offset)}, script);
  }

  /// The user's options may override the name and the log.
  std::string send(const std::string& role, const std::string& log, const Words& fixed,
                   const Words& script) const {
    const Words defaults{"--job-name=thetahat-" + role,
                         "--output=" + literal_in_pattern(fs::absolute(logs_)) + '/' + log};
    return sbatch(joined({defaults, options_.sbatch_options, fixed}), script);
  }

  const SubmitOptions& options_;
  std::uint64_t shards_;
  fs::path file_, results_, logs_;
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

SubmittedMerge submit_experiment(const SubmitOptions& options,
                                 const std::function<void(const SubmittedArray&)>& on_array) {
  refuse_clashing_options(options.sbatch_options);
  const Submission submission(options);
  const loader::Registry registry = options.run.experiments.plugins.load();
  const std::deque<plan::Plan> plans = plan_experiments(options.run.experiments, registry);
  for (const plan::Plan& plan : plans) refuse_shards_of_search(plan.experiment());
  require_methods_to_redo(options.run.redo, plans);
  refuse_piped_data(plans[0].experiment());
  warn_of_idle_shards(plans[0], options.shards);

  const std::vector<std::uint64_t> shards_left = submission.shards_left(plans[0], registry);
  if (shards_left.empty()) errors::log_note("every shard is finished already");
  submission.write_scripts();
  submission.forget_results(plans[0]);
  const Words shard_jobs = submission.send_shards(shards_left, on_array);
  return {submission.send_merge(shard_jobs), submission.results(), submission.logs()};
}

}  // namespace thetahat::services
