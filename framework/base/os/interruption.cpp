#include "base/os/interruption.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>

namespace thetahat::os {
namespace {

volatile std::sig_atomic_t is_deferred = 0;
volatile std::sig_atomic_t is_noted = 0;

void on_signal(int /*signal*/) {
  is_noted = 1;
  if (is_deferred != 0) return;
  constexpr std::string_view notice = "interrupted\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, notice.data(), notice.size());
  _exit(interrupted_status);
}

}  // namespace

void exit_when_interrupted() {
  std::signal(SIGINT, &on_signal);
  std::signal(SIGTERM, &on_signal);
  if (std::signal(SIGHUP, &on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

void ignore_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
}

DeferredInterruption::DeferredInterruption() { is_deferred = 1; }
DeferredInterruption::~DeferredInterruption() { is_deferred = 0; }

bool is_interrupted() { return is_noted != 0; }

void stop_if_interrupted() {
  if (is_interrupted()) throw Interrupted();
}

}  // namespace thetahat::os
