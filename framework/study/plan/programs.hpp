// Methods whose estimator runs another program, such as a script in R or Python.
#pragma once

#include <filesystem>
#include <string>

#include "base/loader/registry.hpp"
#include "input/experiment/experiment.hpp"

namespace thetahat::plan {

/// A hash of the files in `folder` that the program's arguments name, so that a change of script is
/// a change of method. Empty if the method runs no program.
std::string hash_program_files(const experiment::MethodEntry& entry,
                               const loader::Registry& registry,
                               const std::filesystem::path& folder);

/// Throws an InputError at the first program that the experiment would run.
void refuse_programs(const experiment::Experiment& experiment, const loader::Registry& registry);

}  // namespace thetahat::plan
