#pragma once

#include <cstdint>
#include <filesystem>

namespace thetahat::services {

/// Hears how a run is going. This base class ignores everything.
class ProgressListener {
 public:
  virtual ~ProgressListener() = default;

  /// The run turns to its next experiment. This is called only if there are several.
  virtual void start_experiment(const std::filesystem::path& /*file*/) {}

  /// A round of computing starts, with this many fits to make. An experiment has one round, or
  /// several if it has a precision target.
  virtual void start_round(std::uint64_t /*fits*/) {}
  /// This many more fits have ended. While none does, 0 comes several times a second.
  virtual void advance(std::uint64_t /*fits*/) {}
  /// A warning is about to be logged within a round.
  virtual void before_warning() {}
  /// The round is over, or has been cut short.
  virtual void end_round() {}
};

}  // namespace thetahat::services
