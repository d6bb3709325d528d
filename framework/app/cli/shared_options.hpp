// The options that several commands take, and the services' structs that they fill.
#pragma once

#include "app/cli/command_line.hpp"
#include "app/services/options.hpp"

namespace thetahat::cli {

extern const Option plugins_option;
extern const Option commands_option;
extern const Option set_option;
extern const Option jobs_option;
extern const Option fresh_option;
extern const Option prune_option;
extern const Option quiet_option;

/// The options that `read_run_options` reads, and `--quiet`.
std::vector<Option> run_options();

services::PluginOptions read_plugin_options(const CommandLine& line);
/// The operands are the experiment files.
services::ExperimentOptions read_experiment_options(const CommandLine& line);
services::RunOptions read_run_options(const CommandLine& line);
std::optional<std::size_t> read_jobs(const CommandLine& line);

/// Hides the log's notes under `--quiet`, and returns whether that was given.
bool apply_quiet(const CommandLine& line);

}  // namespace thetahat::cli
