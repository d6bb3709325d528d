// `thetahat verify`: whether a sample of a store's fits comes out again with the same bits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "app/services/options.hpp"

namespace thetahat::services {

struct VerifyOptions {
  std::filesystem::path folder;     ///< of the results
  std::uint64_t sample = 100;       ///< how many replications to compute again
  std::optional<std::size_t> jobs;  ///< worker processes; the default is one for each core
  PluginOptions plugins;
};

/// Counts of fits.
struct Verification {
  std::uint64_t compared = 0;
  std::uint64_t different = 0;  ///< among those compared
  std::uint64_t aborted = 0;    ///< not compared, as they crashed or timed out, then or now
};

/// Each fit that differs from the store is described to `on_difference` as it is found.
Verification verify_results(const VerifyOptions& options,
                            const std::function<void(const std::string&)>& on_difference);

}  // namespace thetahat::services
