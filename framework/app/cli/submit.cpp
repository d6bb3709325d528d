#include "app/services/submit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/cli/shared_options.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/os/program.hpp"
#include "base/text/text.hpp"
#include "study/store/shard.hpp"

namespace thetahat::cli {

Exit submit_command(const Words& words) {
  std::vector<Option> accepted = run_options();
  accepted.insert(accepted.begin(),
                  {"shards", Option::Takes::one_value, "N", "tasks in the array"});
  const auto divide = std::ranges::find(words, "--");
  const CommandLine line({words.begin(), divide},
                         "submit FILE.toml --shards N [options] [-- sbatch options]", accepted);
  const bool is_quiet = apply_quiet(line);
  const std::optional<std::uint64_t> shards = line.count("shards", store::most_shards);
  if (!shards) throw InputError("submit needs --shards", "say how many jobs are to share the work");
  line.operands(1, 1);
  const services::SubmitOptions options{
      .run = read_run_options(line),
      .shards = *shards,
      .sbatch_options = Words(divide == words.end() ? divide : divide + 1, words.end()),
      .program = canonical(os::program_file()),
      .has_quiet_jobs = is_quiet};

  const services::SubmittedMerge merge =
      services::submit_experiment(options, [&](const services::SubmittedArray& array) {
        std::cout << fmt::format("job {}: shards {} of {}", array.job, array.shards, options.shards)
                  << std::endl;
      });
  std::cout << fmt::format("job {}: the merge into {}\n", merge.job,
                           text::printable(merge.results.string()));
  errors::log_note(fmt::format("logs go to {}; if a job fails, submit again to finish what is left",
                               text::printable(merge.logs.string())));
  return Exit::done;
}

}  // namespace thetahat::cli
