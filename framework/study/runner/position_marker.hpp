#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/os/memory.hpp"

namespace thetahat::runner {

enum class Activity : std::uint8_t {
  fitting,
  simulating,  ///< making the data of the fit's replication
  settling,    ///< completing many fits together: see ScenarioRun::settle
};
inline constexpr std::uint64_t activity_count = 3;

/// Where a worker is within its task, so that a crash or a timeout can be charged to one fit.
struct TaskPosition {
  std::uint32_t fit = 0;  ///< its number within the task
  Activity activity = Activity::fitting;

  bool operator==(const TaskPosition&) const = default;
};

/// A worker's position, as one number in memory that it shares with its parent. Setting the marker
/// costs a single store, and the parent can read it after the worker has died.
class PositionMarker {
 public:
  void set(TaskPosition position) {
    code_[0].store(
        1 + activity_count * position.fit + static_cast<std::uint64_t>(position.activity),
        std::memory_order_relaxed);
  }
  void clear() { code_[0].store(0, std::memory_order_relaxed); }
  /// None while the worker compiles a scenario, packs its results or waits.
  std::optional<TaskPosition> get() const;

 private:
  os::SharedArray<std::atomic<std::uint64_t>> code_{1};
};

}  // namespace thetahat::runner
