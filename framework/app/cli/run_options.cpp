#include "app/cli/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/os/resources.hpp"
#include "base/text/text.hpp"

namespace thetahat::cli {

namespace fs = std::filesystem;
using Takes = Option::Takes;

const Option jobs_option{"jobs", Takes::one_value, "N",
                         "worker processes (default: one for each core)"};
const Option fresh_option{"fresh", Takes::nothing, "", "forget earlier results first"};
const Option redo_option{"redo", Takes::many_values, "METHOD",
                         "forget this method's earlier results first"};
const Option prune_option{"prune", Takes::nothing, "",
                          "afterwards, drop the results that the experiment no longer uses"};
const Option quiet_option{"quiet", Takes::nothing, "",
                          "show no progress or notes; warnings and tables remain"};

std::vector<Option> run_options() {
  return {{"out", Takes::one_value, "DIR", "results of a.toml go to DIR/a (default: results)"},
          jobs_option,
          set_option,
          plugins_option,
          commands_option,
          fresh_option,
          redo_option,
          prune_option,
          quiet_option};
}

std::size_t read_jobs(const CommandLine& line) {
  constexpr std::size_t most_jobs = 1024;
  return line.count(jobs_option.name, most_jobs).value_or(os::available_cores());
}

void check_redone(const CommandLine& line, const std::deque<plan::Plan>& plans) {
  Words names;
  for (const plan::Plan& plan : plans) {
    for (const experiment::MethodEntry& method : plan.experiment().methods)
      names.push_back(method.name.text);
  }
  for (const std::string& name : line.values(redo_option.name)) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError(fmt::format("--redo names '{}', which is no method", name),
                     text::suggest(name, names));
  }
}

std::vector<std::size_t> methods_named(const Words& names, const plan::Plan& plan) {
  const std::vector<experiment::MethodEntry>& methods = plan.experiment().methods;
  std::vector<std::size_t> places;
  for (std::size_t m = 0; m < methods.size(); ++m) {
    if (std::ranges::count(names, methods[m].name.text) > 0) places.push_back(m);
  }
  return places;
}

fs::path results_folder(const CommandLine& line, const fs::path& file) {
  const fs::path out = line.value("out").value_or("results");
  if (out.empty()) throw InputError("--out is empty", "name a folder, or write . for this one");
  return out / file.stem();
}

fs::path shard_folder(const fs::path& results, const store::Shard& shard) {
  return fmt::format("{}.shard-{}-of-{}", results.string(), shard.number, shard.count);
}

}  // namespace thetahat::cli
