// A process that computes tasks. It is forked once the plan is made, so it shares the data, the
// plugins and the program as they were then, whatever happens to their files. The parent must
// therefore have no threads, and a worker never touches the store that it inherits.
#pragma once

#include <chrono>
#include <stdexcept>

#include "base/os/process.hpp"
#include "study/runner/worker_process.hpp"

namespace thetahat::runner {

/// A worker has said that it cannot go on, for a reason that lies in no single fit.
class WorkerFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct WorkerExit {
  std::optional<TaskPosition> position;  ///< none if the worker died between fits
  std::string cause;                     ///< "the process ended (Segmentation fault)"
  bool was_killed = false;               ///< by SIGKILL
};

/// The parent's handle on a worker process. Destroying the handle kills the worker.
class Worker {
 public:
  explicit Worker(const plan::Plan& plan);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  bool is_busy() const { return is_busy_; }
  /// The latest task that the worker was given.
  const Task& task() const { return task_; }
  /// The channel has input once the worker has answered or died.
  const os::Channel& channel() const { return channel_; }
  double peak_memory() const { return process_.peak_memory(); }

  void begin(const Task& task);
  /// Waits for the answer, and gives false if the worker has died. Throws a WorkerFailure.
  bool finish(Answer& answer);
  /// The worker's position, once the worker has stayed there for all of `limit`. Call this often,
  /// with the time that has `passed` since the last call.
  std::optional<TaskPosition> overdue_position(std::chrono::nanoseconds passed,
                                               std::chrono::nanoseconds limit);
  /// Whether the kernel has killed some process for lack of memory since the task began.
  bool met_memory_shortage() const;
  /// Kills the worker, unless it is dead already.
  WorkerExit end();

 private:
  Worker(const plan::Plan& plan, std::pair<os::Channel, os::Channel> ends);

  os::Channel channel_;
  PositionMarker marker_;
  os::Process process_;
  Task task_;
  bool is_busy_ = false;
  std::uint64_t earlier_memory_kills_ = 0;
  std::chrono::nanoseconds kills_counted_at_{};
  std::optional<TaskPosition> last_seen_;
  std::chrono::nanoseconds time_at_position_{};
};

}  // namespace thetahat::runner
