#include "app/services/cluster/slurm.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/errors/log.hpp"
#include "base/os/process.hpp"
#include "base/text/text.hpp"
#include "base/text/whole_number.hpp"

namespace thetahat::services {

namespace fs = std::filesystem;

namespace {

/// sbatch answers "NUMBER" or "NUMBER;CLUSTER", and a site's wrapper may add lines of its own or
/// drop --parsable.
std::optional<std::string> job_number_in(std::string_view line) {
  constexpr std::string_view in_words = "Submitted batch job ";
  const bool is_in_words = line.starts_with(in_words);
  if (is_in_words) line.remove_prefix(in_words.size());
  const std::string_view number = line.substr(0, line.find(is_in_words ? ' ' : ';'));
  return text::read_whole_number(number) ? std::optional(std::string(number)) : std::nullopt;
}

struct SbatchAnswer {
  std::string command;
  bool has_succeeded = false;
  Words lines;  ///< of its standard output and error
};

SbatchAnswer ask_sbatch(const char* mode, const Words& options, const Words& script) {
  SbatchAnswer answer{
      fmt::format("sbatch {} {} {}", mode, shell_line(options), shell_line(script))};
  const os::CommandResult result = os::run_shell_command(answer.command);
  if (result.was_not_found()) {
    throw InputError("there is no sbatch on the PATH",
                     "submit from a machine of the cluster, or start each 'run --shard' yourself");
  }
  answer.has_succeeded = result.status.succeeded();
  std::istringstream text(result.output);
  for (std::string line; std::getline(text, line);) answer.lines.push_back(line);
  return answer;
}

[[noreturn]] void refuse_job(const SbatchAnswer& answer) {
  const std::string advice = "it was run as " + answer.command;
  for (const std::string& line : answer.lines) {
    if (line.find("Invalid job array") == std::string::npos) continue;
    throw ArrayRefused("sbatch does not take the job array", advice);
  }
  for (const std::string& line : answer.lines) errors::log_notice(text::printable(line));
  throw InputError("sbatch did not take the job", "see its message above; " + advice);
}

}  // namespace

void refuse_clashing_options(const Words& sbatch_options) {
  for (const std::string& word : sbatch_options) {
    if (!word.starts_with("-a") && !word.starts_with("--arr") && !word.starts_with("--wrap"))
      continue;
    throw InputError(fmt::format("sbatch's '{}' cannot be given here", word),
                     "submit makes the array and its script; say how many tasks with --shards");
  }
}

std::string array_of(std::span<const std::uint64_t> numbers, std::uint64_t offset) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first] - offset);
    if (last > first) text += fmt::format("-{}", numbers[last] - offset);
  }
  return text;
}

std::string literal_in_pattern(const fs::path& folder) {
  if (folder.native().find('\\') != std::string::npos) {
    throw InputError("Slurm cannot write its logs to " + folder.string(),
                     "choose an --out whose path has no backslash");
  }
  std::string pattern;
  for (const char sign : folder.native()) pattern.append(sign == '%' ? 2 : 1, sign);
  return pattern;
}

/// sbatch looks for #SBATCH lines only above the first command, so no user's text can be one.
std::string job_script(const std::string& command) {
  return fmt::format("#!/bin/sh\nset -e\ncd {}\nexec {}\n", shell_word(fs::current_path().string()),
                     command);
}

std::string sbatch(const Words& options, const Words& script) {
  const SbatchAnswer answer = ask_sbatch("--parsable", options, script);
  // With --wait, a job that has failed has a number too.
  std::string number;
  Words remarks;
  for (const std::string& line : answer.lines) {
    if (const std::optional<std::string> found = job_number_in(line)) {
      number = *found;
    } else {
      remarks.push_back(line);
    }
  }
  if (number.empty()) refuse_job(answer);
  for (const std::string& remark : remarks) errors::log_notice(text::printable(remark));
  return number;
}

void require_acceptable(const Words& options, const Words& script) {
  const SbatchAnswer answer = ask_sbatch("--test-only", options, script);
  if (!answer.has_succeeded) refuse_job(answer);
}

}  // namespace thetahat::services
