#include "study/runner/worker.hpp"

#include <fmt/core.h>

#include "base/os/clock.hpp"
#include "base/os/control_group.hpp"

namespace thetahat::runner {

Worker::Worker(const plan::Plan& plan) : Worker(plan, os::Channel::pair()) {}

Worker::Worker(const plan::Plan& plan, std::pair<os::Channel, os::Channel> ends)
    : channel_(std::move(ends.first)), process_([&] { run_worker(plan, ends.second, marker_); }) {}

void Worker::begin(const Task& task) {
  task_ = task;
  is_busy_ = true;
  last_seen_.reset();
  // Reading the count would be a fair part of a task that takes under a millisecond.
  if (const auto now = os::coarse_time(); std::exchange(kills_counted_at_, now) != now)
    earlier_memory_kills_ = os::ControlGroup::own().memory_kills();
  send_task(channel_, task);  // If the worker has died, `finish` says so.
}

bool Worker::finish(Answer& answer) {
  is_busy_ = false;
  if (!receive_answer(channel_, task_, answer)) return false;
  if (answer.fits == 0) throw WorkerFailure(answer.trouble);
  return true;
}

std::optional<TaskPosition> Worker::overdue_position(std::chrono::nanoseconds passed,
                                                     std::chrono::nanoseconds limit) {
  const std::optional<TaskPosition> position = marker_.get();
  time_at_position_ =
      position == last_seen_ ? time_at_position_ + passed : std::chrono::nanoseconds(0);
  last_seen_ = position;
  return time_at_position_ >= limit ? position : std::nullopt;
}

bool Worker::met_memory_shortage() const {
  return os::ControlGroup::own().memory_kills() > earlier_memory_kills_;
}

WorkerExit Worker::end() {
  const os::ExitStatus status = process_.kill();
  const std::string how =
      status.signal != 0 ? status.signal_name() : fmt::format("exit status {}", status.code);
  return {marker_.get(), fmt::format("the process ended ({})", how), status.was_killed()};
}

}  // namespace thetahat::runner
