#include "app/cli/shared_options.hpp"

#include "base/errors/log.hpp"

namespace thetahat::cli {

using Takes = Option::Takes;

const Option plugins_option{"plugins", Takes::many_values, "PATH",
                            "also load this plugin, or this folder of them"};
const Option commands_option{"allow-commands", Takes::nothing, "",
                             "let the experiment run the programs that it names"};
const Option set_option{"set", Takes::many_values, "KEY=VALUE",
                        "change a key of the experiment, such as data.rows=50"};
const Option jobs_option{"jobs", Takes::one_value, "N",
                         "worker processes (default: one for each core)"};
const Option fresh_option{"fresh", Takes::nothing, "", "forget earlier results first"};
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
          {"redo", Takes::many_values, "METHOD", "forget this method's earlier results first"},
          prune_option,
          quiet_option};
}

services::PluginOptions read_plugin_options(const CommandLine& line) {
  const Words paths = line.values(plugins_option.name);
  return {.paths = {paths.begin(), paths.end()}, .allows_commands = line.has(commands_option.name)};
}

services::ExperimentOptions read_experiment_options(const CommandLine& line) {
  const Words& files = line.operands(1);
  return {.files = {files.begin(), files.end()},
          .overrides = line.values(set_option.name),
          .plugins = read_plugin_options(line)};
}

services::RunOptions read_run_options(const CommandLine& line) {
  return {.experiments = read_experiment_options(line),
          .out = line.value("out"),
          .jobs = read_jobs(line),
          .is_fresh = line.has(fresh_option.name),
          .redo = line.values("redo"),
          .prunes = line.has(prune_option.name)};
}

std::optional<std::size_t> read_jobs(const CommandLine& line) {
  constexpr std::size_t most_jobs = 1024;
  return line.count(jobs_option.name, most_jobs);
}

bool apply_quiet(const CommandLine& line) {
  if (!line.has(quiet_option.name)) return false;
  set_verbosity(errors::Verbosity::warnings);
  return true;
}

}  // namespace thetahat::cli
