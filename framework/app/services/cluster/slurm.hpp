// Talking to Slurm.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "app/services/cluster/shell_words.hpp"
#include "base/errors/input_error.hpp"

namespace thetahat::services {

/// Throws an InputError for an option of sbatch that would undo what `submit` sets up.
void refuse_clashing_options(const Words& sbatch_options);

/// Rising numbers, each less `offset`, as the indices of a job array: "1-3,7".
std::string array_of(std::span<const std::uint64_t> numbers, std::uint64_t offset = 0);

/// The folder, escaped for a log's name, where % starts a pattern. Throws an InputError for a path
/// that Slurm cannot take.
std::string literal_in_pattern(const std::filesystem::path& folder);

/// A script that runs a line of shell in the current folder.
std::string job_script(const std::string& command);

/// An array's greatest index, or its length, is over the cluster's limit.
struct ArrayRefused : InputError {
  using InputError::InputError;
};

/// Submits a job, and returns its number. `script` is a path and arguments. Throws an InputError if
/// sbatch is missing or refuses.
std::string sbatch(const Words& options, const Words& script);
/// Throws whatever `sbatch` would throw, but submits nothing.
void require_acceptable(const Words& options, const Words& script);

}  // namespace thetahat::services
