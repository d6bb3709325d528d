// SIGINT, SIGTERM and SIGHUP. A store is sound at every moment, so they end the program at once,
// but for where it has results to save first.
#pragma once

#include <exception>

namespace thetahat::os {

inline constexpr int interrupted_status = 130;

struct Interrupted : std::exception {};

void exit_when_interrupted();

/// While it lasts, those signals are only noted.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();
};

/// Whether one has been noted.
bool is_interrupted();
/// Throws Interrupted if so.
void stop_if_interrupted();

}  // namespace thetahat::os
