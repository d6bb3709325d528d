// Work within one fit, such as chains or resamples, spread over the cores that no worker needs.
//
// The tasks run in forked copies of the process. So they need no locks, a plugin need not be safe
// for threads, and the bits cannot depend on how many cores there are.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace thetahat::os {

/// How many processes `run_tasks` may use from now on, this one included. At first it is 1.
void set_task_processes(std::size_t count);
std::size_t task_processes();

/// Calls task(index, output) for each of `count` equal parts of `outputs`. Whatever else a task
/// changes may be lost. One that throws or crashes in a copy is run again here, to do the same.
void run_tasks(std::size_t count, std::span<double> outputs,
               const std::function<void(std::size_t, std::span<double>)>& task);

}  // namespace thetahat::os
