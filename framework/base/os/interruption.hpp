// SIGINT, SIGTERM and SIGHUP. A store is sound at every moment, so these signals end the program at
// once, except where a run has results to save first.
#pragma once

#include <exception>

namespace thetahat::os {

inline constexpr int interrupted_status = 130;

struct Interrupted : std::exception {};

/// From now on, an interruption ends the program with `interrupted_status`, unless it is deferred.
void exit_when_interrupted();
/// For a child whose parent decides when it is to stop.
void ignore_interruptions();

/// While this object lasts, an interruption is only noted.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();
};

/// Whether an interruption has been noted.
bool is_interrupted();
/// Throws Interrupted if an interruption has been noted.
void stop_if_interrupted();

}  // namespace thetahat::os
