// How two runs differ, in words, from their manifests.
#pragma once

#include <optional>
#include <string>

#include "app/cli/commands.hpp"

namespace thetahat::services {

/// "'seed'", "the file d.csv" and so on. Given a method's name, it leaves out what cannot change
/// that method's results.
cli::Words manifest_differences(const std::string& one, const std::string& other,
                                const std::optional<std::string>& method = std::nullopt);

}  // namespace thetahat::services
