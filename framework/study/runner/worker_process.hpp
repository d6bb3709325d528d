// A worker's own side: it computes each task that it is sent, and answers.
#pragma once

#include <string>
#include <vector>

#include "base/os/channel.hpp"
#include "study/plan/plan.hpp"
#include "study/runner/position_marker.hpp"
#include "study/runner/work.hpp"

namespace thetahat::runner {

/// The first fits of a task: as many as there was time for.
struct Answer {
  std::uint64_t fits = 0;  ///< 0 if the worker cannot go on
  /// Why the worker cannot go on; or else the last fit's message, if that fit ran a program which
  /// has crashed.
  std::string trouble;
  std::vector<std::string> blocks;  ///< packed, for the methods of the task that have a fit
  /// Each block's encoded list of loaded files, or nothing if the worker has sent that list before.
  std::vector<std::string> file_lists;
};

/// How many of the task's first `fits` fits are of its method number `k`.
inline std::uint64_t fits_of_method(const Task& task, std::size_t k, std::uint64_t fits) {
  return (fits + task.methods.size() - 1 - k) / task.methods.size();
}

// The parent's side of the exchange. Each function returns false if the worker has gone.
bool send_task(const os::Channel& worker, const Task& task);
bool receive_answer(const os::Channel& worker, const Task& task, Answer& answer);

/// The whole life of a worker: it returns when the parent has gone, or when it cannot go on.
void run_worker(const plan::Plan& plan, const os::Channel& parent, PositionMarker& marker);

}  // namespace thetahat::runner
