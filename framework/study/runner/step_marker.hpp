#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/os/memory.hpp"

namespace thetahat::runner {

/// What a worker is doing, in the terms of its task.
struct Step {
  std::uint32_t fit = 0;
  bool is_simulating = false;  ///< the data for that fit, and for the replication's other fits

  bool operator==(const Step&) const = default;
};

/// One number in memory that a worker shares with its parent. To set it costs a single store, and
/// it can be read after the worker has died.
class StepMarker {
 public:
  void set(Step step) {
    code_[0].store(2 * std::uint64_t{step.fit} + (step.is_simulating ? 1 : 2),
                   std::memory_order_relaxed);
  }
  void clear() { code_[0].store(0, std::memory_order_relaxed); }
  /// None while the worker compiles a scenario, packs its results or waits.
  std::optional<Step> get() const;

 private:
  os::SharedArray<std::atomic<std::uint64_t>> code_{1};
};

}  // namespace thetahat::runner
