#include "app/services/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "app/cli/shared_options.hpp"
#include "app/services/cluster/launcher.hpp"
#include "base/errors/input_error.hpp"
#include "base/os/interruption.hpp"
#include "base/text/text.hpp"
#include "base/text/whole_number.hpp"
#include "report/terminal/progress_bar.hpp"

namespace thetahat::cli {
namespace {

using services::RunStatus;

class TerminalProgress : public services::ProgressListener {
 public:
  explicit TerminalProgress(bool shows_bar) : shows_bar_(shows_bar) {}

  void start_experiment(const std::filesystem::path& file) override {
    std::cout << (std::exchange(is_first_, false) ? "" : "\n")
              << "== " << text::printable(file.string()) << std::endl;
  }
  void start_round(std::uint64_t fits) override { bar_.emplace(fits, shows_bar_); }
  void advance(std::uint64_t fits) override {
    if (bar_) bar_->advance(fits);
  }
  void before_warning() override {
    if (bar_) bar_->erase();
  }
  void end_round() override { bar_.reset(); }

 private:
  bool shows_bar_;
  bool is_first_ = true;
  std::optional<report::ProgressBar> bar_;
};

/// From "I/N". A number that cannot be read is 0.
store::Shard parse_shard(std::string_view written) {
  const std::size_t slash = written.find('/');
  if (slash == std::string_view::npos) return {0, 0};
  return {text::read_whole_number(written.substr(0, slash)).value_or(0),
          text::read_whole_number(written.substr(slash + 1)).value_or(0)};
}

std::optional<store::Shard> read_shard(const CommandLine& line) {
  const std::optional<std::string> given = line.value("shard");
  if (!given) return std::nullopt;
  const bool is_auto = *given == "auto";
  const store::Shard shard = is_auto ? services::shard_from_launcher() : parse_shard(*given);
  if (shard.number >= 1 && shard.number <= shard.count && shard.count <= store::most_shards)
    return shard;
  throw InputError(
      is_auto ? "--shard auto finds " + shard.name() : fmt::format("--shard is '{}'", *given),
      fmt::format("write I/N, with I from 1 to N and N at most {}", store::most_shards));
}

const char* describe_status(RunStatus status) {
  switch (status) {
    case RunStatus::not_started: return "not started";
    case RunStatus::done: return "done";
    case RunStatus::no_usable_fit: return "done, but a method has no usable fit";
    case RunStatus::interrupted: return "interrupted";
    case RunStatus::bad_input:
    case RunStatus::broke: break;
  }
  return "failed";
}

void print_summary(const std::vector<services::ExperimentRun>& runs) {
  std::cout << "\n== summary\n";
  for (const auto& [file, folder, status] : runs) {
    std::cout << text::printable(fmt::format("{} into {}: {}", file.string(), folder.string(),
                                             describe_status(status)))
              << '\n';
  }
}

Exit gravest_exit(const std::vector<services::ExperimentRun>& runs) {
  const auto any_is = [&](RunStatus status) {
    return std::ranges::count(runs, status, &services::ExperimentRun::status) > 0;
  };
  if (any_is(RunStatus::broke)) return Exit::broke;
  if (any_is(RunStatus::bad_input)) return Exit::bad_input;
  return any_is(RunStatus::no_usable_fit) ? Exit::no_usable_fit : Exit::done;
}

}  // namespace

Exit run_command(const Words& words) {
  std::vector<Option> options = run_options();
  options.push_back({"shard", Option::Takes::one_value, "I/N",
                     "compute part I of N, for `merge`; auto asks srun, sbatch or mpirun"});
  const CommandLine line(words, "run FILE.toml... [options]", options);
  TerminalProgress progress(!apply_quiet(line));
  const std::optional<store::Shard> shard = read_shard(line);
  const std::vector<services::ExperimentRun> runs =
      services::run_experiments(read_run_options(line), shard, progress, std::cout);
  if (runs.size() > 1) {
    print_summary(runs);
    os::stop_if_interrupted();
  }
  return gravest_exit(runs);
}

}  // namespace thetahat::cli
