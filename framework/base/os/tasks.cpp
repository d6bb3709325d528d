#include "base/os/tasks.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <utility>
#include <vector>

#include "base/os/memory.hpp"
#include "base/os/process.hpp"

namespace thetahat::os {
namespace {

std::size_t allowed_processes = 1;

/// Up to `count` processes that each call `work`. If the system refuses some, the rest do more.
std::vector<Process> start_copies(std::size_t count, const std::function<void()>& work) {
  std::vector<Process> copies;
  copies.reserve(count);
  try {
    while (copies.size() < count) copies.emplace_back(work);
  } catch (const std::system_error&) {
    return copies;
  }
  return copies;
}

}  // namespace

void set_task_processes(std::size_t count) { allowed_processes = std::max<std::size_t>(count, 1); }

std::size_t task_processes() { return allowed_processes; }

void run_tasks(std::size_t count, std::span<double> outputs,
               const std::function<void(std::size_t, std::span<double>)>& task) {
  const std::size_t length = count == 0 ? 0 : outputs.size() / count;
  const auto run_here = [&](std::size_t i) { task(i, outputs.subspan(i * length, length)); };
  const std::size_t processes = std::min(allowed_processes, count);
  if (processes <= 1) {
    for (std::size_t i = 0; i < count; ++i) run_here(i);
    return;
  }

  const SharedArray<double> shared(outputs.size());
  const SharedArray<std::atomic<std::size_t>> next(1);
  const SharedArray<char> is_done(count);
  const auto work = [&]() noexcept {
    for (std::size_t i = next[0]++; i < count; i = next[0]++) {
      try {
        task(i, shared.items().subspan(i * length, length));
        is_done[i] = 1;
      } catch (...) {
        next[0] = count;
      }
    }
  };
  // Tasks start no processes of their own.
  const std::size_t allowed = std::exchange(allowed_processes, 1);
  std::vector<Process> copies = start_copies(processes - 1, work);
  work();
  allowed_processes = allowed;
  for (Process& copy : copies) copy.wait();
  std::ranges::copy(shared.items(), outputs.begin());
  for (std::size_t i = 0; i < count; ++i) {
    if (is_done[i] == 0) run_here(i);
  }
}

}  // namespace thetahat::os
