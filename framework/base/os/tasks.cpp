#include "base/os/tasks.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace thetahat::os {
namespace {

std::size_t allowed_processes = 1;

/// Zeroed memory that forked copies share.
template <class Item>
auto shared_array(std::size_t count) {
  const std::size_t bytes = std::max<std::size_t>(count, 1) * sizeof(Item);
  void* const start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [bytes](Item* items) { munmap(items, bytes); };
  return std::unique_ptr<Item[], decltype(unmap)>(static_cast<Item*>(start), unmap);
}

/// Copies of this process that each call `work` and end. They die with it.
std::vector<pid_t> fork_copies(std::size_t count, const std::function<void()>& work) {
  const pid_t parent = getpid();
  std::vector<pid_t> copies;
  for (std::size_t k = 0; k < count; ++k) {
    const pid_t copy = fork();
    if (copy > 0) copies.push_back(copy);
    if (copy != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) work();
    _exit(0);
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

  const auto shared = shared_array<double>(outputs.size());
  const auto next = shared_array<std::atomic<std::size_t>>(1);
  const auto is_done = shared_array<char>(count);
  const auto work = [&]() noexcept {
    for (std::size_t i = next[0]++; i < count; i = next[0]++) {
      try {
        task(i, {&shared[i * length], length});
        is_done[i] = 1;
      } catch (...) {
        next[0] = count;
      }
    }
  };
  const std::size_t allowed =
      std::exchange(allowed_processes, 1);  // Tasks start none of their own.
  const std::vector<pid_t> copies = fork_copies(processes - 1, work);
  work();
  allowed_processes = allowed;
  for (const pid_t copy : copies) {
    while (waitpid(copy, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  std::copy_n(shared.get(), outputs.size(), outputs.begin());
  for (std::size_t i = 0; i < count; ++i) {
    if (is_done[i] == 0) run_here(i);
  }
}

}  // namespace thetahat::os
