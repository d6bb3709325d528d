#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/os/memory.hpp"

namespace thetahat::runner {

/// Where a worker is within its task, so that a crash or a timeout can be charged to one fit.
struct TaskPosition {
  std::uint32_t fit = 0;       ///< its number within the task
  bool is_simulating = false;  ///< making the data of that fit's replication, and not yet fitting

  bool operator==(const TaskPosition&) const = default;
};

/// A worker's position, as one number in memory that it shares with its parent. Setting the marker
/// costs a single store, and the parent can read it after the worker has died.
class PositionMarker {
 public:
  void set(TaskPosition position) {
    code_[0].store(2 * std::uint64_t{position.fit} + (position.is_simulating ? 1 : 2),
                   std::memory_order_relaxed);
  }
  void clear() { code_[0].store(0, std::memory_order_relaxed); }
  /// None while the worker compiles a scenario, packs its results or waits.
  std::optional<TaskPosition> get() const;

 private:
  os::SharedArray<std::atomic<std::uint64_t>> code_{1};
};

}  // namespace thetahat::runner
