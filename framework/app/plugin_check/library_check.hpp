// `thetahat plugin check`: every check of every component of one library.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "app/plugin_check/child_process.hpp"

namespace thetahat::plugin_check {

/// The text is printable, with a line for each check. The library is loaded only in a child, beside
/// the bundled ones and the `others` that its estimators may need, and each check has a process and
/// `seconds` of its own. Throws an InputError if the library cannot be loaded, or the `experiment`
/// cannot be planned.
Finding check_library(const std::filesystem::path& file,
                      const std::vector<std::filesystem::path>& others,
                      const std::optional<std::filesystem::path>& experiment, unsigned seconds);

}  // namespace thetahat::plugin_check
