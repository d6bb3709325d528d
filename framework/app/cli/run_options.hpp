// The options that `run` and `submit` share, and where results go.
#pragma once

#include "app/cli/command_line.hpp"
#include "study/plan/plan.hpp"
#include "study/store/shard.hpp"

namespace thetahat::cli {

extern const Option jobs_option;
extern const Option fresh_option;
extern const Option redo_option;
extern const Option prune_option;
extern const Option quiet_option;

std::vector<Option> run_options();

std::size_t read_jobs(const CommandLine& line);

/// Throws an InputError if `--redo` names a method that none of the plans has.
void check_redone(const CommandLine& line, const std::deque<plan::Plan>& plans);
/// The places of those of the plan's methods that have these names.
std::vector<std::size_t> methods_named(const Words& names, const plan::Plan& plan);

/// DIR/a for a.toml.
std::filesystem::path results_folder(const CommandLine& line, const std::filesystem::path& file);
/// DIR/a.shard-I-of-N for DIR/a.
std::filesystem::path shard_folder(const std::filesystem::path& results, const store::Shard& shard);

}  // namespace thetahat::cli
