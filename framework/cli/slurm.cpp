#include "cli/slurm.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>

#include "cli/command_line.hpp"
#include "cli/shell_words.hpp"
#include "diagnostics/log.hpp"
#include "diagnostics/text.hpp"

namespace thetahat {

namespace fs = std::filesystem;

namespace {

/// sbatch answers "NUMBER" or "NUMBER;CLUSTER", and a site's wrapper may add lines of its own or
/// drop --parsable.
std::optional<std::string> job_number_in(std::string_view line) {
  constexpr std::string_view in_words = "Submitted batch job ";
  const bool is_in_words = line.starts_with(in_words);
  if (is_in_words) line.remove_prefix(in_words.size());
  const std::string_view number = line.substr(0, line.find(is_in_words ? ' ' : ';'));
  return read_whole_number(number) ? std::optional(std::string(number)) : std::nullopt;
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
  const std::string command =
      fmt::format("sbatch --parsable {} {}", shell_line(options), shell_line(script));
  std::FILE* const output = popen((command + " 2>&1").c_str(), "r");
  if (output == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot start sbatch");
  }
  std::string answer;
  for (int sign = 0; (sign = std::fgetc(output)) != EOF;) answer += static_cast<char>(sign);
  const int status = pclose(output);

  constexpr int not_found = 127;
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found) {
    throw InputError("there is no sbatch on the PATH",
                     "submit from a machine of the cluster, or start each 'run --shard' yourself");
  }
  // With --wait, a job that has failed has a number too.
  std::string number;
  Words remarks;
  std::istringstream lines(answer);
  for (std::string line; std::getline(lines, line);) {
    if (const std::optional<std::string> found = job_number_in(line)) {
      number = *found;
    } else {
      remarks.push_back(printable(line));
    }
  }
  const bool is_too_long = number.empty() && answer.find("Invalid job array") != std::string::npos;
  const std::string advice = "it was run as " + command;
  if (is_too_long) throw ArrayRefused("sbatch does not take the job array", advice);
  for (const std::string& remark : remarks) log_notice(remark);
  if (!number.empty()) return number;
  throw InputError("sbatch did not take the job", "see its message above; " + advice);
}

}  // namespace thetahat
