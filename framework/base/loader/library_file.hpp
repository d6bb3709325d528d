// From a file on disk to the table that its entry point returns.
#pragma once

#include <thetahat/abi.h>

#include <filesystem>
#include <string>

#include "base/errors/input_error.hpp"

namespace thetahat::loader {

/// "cannot use the plugin FILE: why".
InputError unusable_plugin(const std::filesystem::path& file, const std::string& why,
                           const std::string& advice = {});

/// Loads the library at an absolute path for the rest of the process. The table is unchecked.
const th_plugin* load_library(const std::filesystem::path& file);

}  // namespace thetahat::loader
