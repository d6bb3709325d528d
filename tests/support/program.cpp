#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

namespace thetahat::testing {
namespace {

std::vector<char*> pointers_to(Strings& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<Strings> parse_csv(const std::string& text) {
  std::vector<Strings> lines{{""}};
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && !(is_quoted && text[i + 1] == '"')) {
      is_quoted = !is_quoted;
    } else if (text[i] == ',' && !is_quoted) {
      lines.back().emplace_back();
    } else if (text[i] == '\n' && !is_quoted) {
      lines.push_back({""});
    } else {
      lines.back().back() += text[text[i] == '"' ? ++i : i];
    }
  }
  lines.pop_back();
  return lines;
}

}  // namespace

Process::Process(const Strings& arguments, const Strings& environment) {
  Strings words{BUILD_DIR "/bin/thetahat"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  // A home of its own keeps the user's plugins out.
  Strings variables = environment;
  variables.push_back("HOME=" + streams_.path().string());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream,
                                     (streams_.path() / std::to_string(stream)).c_str(),
                                     O_WRONLY | O_CREAT, 0600);
  }
  const int error = posix_spawn(&id_, words[0].c_str(), &actions, nullptr,
                                pointers_to(words).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + words[0]);
}

Outcome Process::wait() {
  int status = 0;
  rusage usage{};
  wait4(id_, &status, 0, &usage);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          contents(streams_.path() / "1"), errors(), static_cast<double>(usage.ru_maxrss)};
}

double Record::number(const std::string& column) const {
  return at(column).empty() ? NAN : std::strtod(at(column).c_str(), nullptr);
}

std::vector<Record> read_records(const std::filesystem::path& table) {
  const std::vector<Strings> lines = parse_csv(contents(table));
  std::vector<Record> records;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    Record& record = records.emplace_back();
    for (std::size_t k = 0; k < lines[0].size(); ++k) record[lines[0][k]] = lines[i].at(k);
  }
  return records;
}

Trial::Trial(const std::string& toml, const std::map<std::string, std::string>& files,
             const Strings& options, const Strings& environment) {
  folder_.write("experiment.toml", toml);
  for (const auto& [name, bytes] : files) folder_.write(name, bytes);
  run(options, environment);
}

void Trial::run(const Strings& options, const Strings& environment) {
  Strings words{"run", folder_.path() / "experiment.toml", "--out", folder_.path()};
  words.insert(words.end(), options.begin(), options.end());
  outcome = run_program(words, environment);
}

std::vector<Record> Trial::all(const std::string& table, const Record& wanted) const {
  const std::filesystem::path file = results() / (table + ".csv");
  if (!std::filesystem::exists(file)) run_program({"export", results()});
  if (!std::filesystem::exists(file)) throw std::runtime_error("no " + table + ": " + outcome.err);
  std::vector<Record> records = read_records(file);
  std::erase_if(records, [&](const Record& record) {
    return !std::includes(record.begin(), record.end(), wanted.begin(), wanted.end());
  });
  return records;
}

Record Trial::one(const std::string& table, const Record& wanted) const {
  const std::vector<Record> records = all(table, wanted);
  if (records.size() == 1) return records[0];
  std::string cells;
  for (const auto& [column, cell] : wanted)
    cells.append(" ").append(column).append("=").append(cell);
  throw std::runtime_error(std::to_string(records.size()) + " lines of " + table + " have" + cells);
}

}  // namespace thetahat::testing
