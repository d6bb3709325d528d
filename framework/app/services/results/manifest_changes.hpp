// How two runs differ, in words, from their manifests.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace thetahat::services {

/// What differs between two manifests: "'seed'", "the file d.csv" and so on. Given a method's name,
/// the list leaves out what cannot change that method's results.
std::vector<std::string> manifest_differences(
    const std::string& one, const std::string& other,
    const std::optional<std::string>& method = std::nullopt);

}  // namespace thetahat::services
