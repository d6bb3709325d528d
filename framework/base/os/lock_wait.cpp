#include "base/os/lock_wait.hpp"

#include <thread>

#include "base/errors/log.hpp"
#include "base/os/interruption.hpp"

namespace thetahat::os {

bool LockWait::pause() {
  constexpr std::chrono::milliseconds between_tries{5};
  constexpr std::chrono::seconds in_silence{1};
  // An interrupted run has results to save, which are worth a short wait.
  constexpr std::chrono::seconds once_interrupted{3};
  const auto waited = std::chrono::steady_clock::now() - start_;
  if (waited > once_interrupted && is_interrupted()) return false;
  if (waited > in_silence && !std::exchange(is_announced_, true)) {
    errors::log_notice("waiting for " + subject_ + " (Ctrl-C stops)");
  }
  std::this_thread::sleep_for(between_tries);
  return true;
}

}  // namespace thetahat::os
