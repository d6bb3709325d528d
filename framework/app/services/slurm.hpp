// Talking to Slurm.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "app/cli/commands.hpp"
#include "base/errors/input_error.hpp"

namespace thetahat::services {

/// Throws an InputError for an option of sbatch that would undo what `submit` sets up.
void refuse_clashing_options(const cli::Words& sbatch_options);

/// "1-3,7", of rising numbers, each less `offset`.
std::string array_of(std::span<const std::uint64_t> numbers, std::uint64_t offset = 0);

/// As part of a log's name, where % starts a pattern. Throws an InputError if that is impossible.
std::string literal_in_pattern(const std::filesystem::path& folder);

/// A script that runs a line of shell in the current folder.
std::string job_script(const std::string& command);

/// An array's greatest index, or its length, is over the cluster's limit.
struct ArrayRefused : InputError {
  using InputError::InputError;
};

/// Gives the job's number. `script` is its path and arguments. Throws an InputError if sbatch is
/// missing or refuses.
std::string sbatch(const cli::Words& options, const cli::Words& script);
/// Throws as that would, but sends nothing.
void require_acceptable(const cli::Words& options, const cli::Words& script);

}  // namespace thetahat::services
