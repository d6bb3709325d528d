#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace thetahat::report {

/// Shows on standard error how a run is going: on a terminal as a bar that is redrawn in place and
/// cleared at the end, and in a log as a line now and then. A short run shows nothing.
class ProgressBar {
 public:
  ProgressBar(std::uint64_t total_fits, bool enabled);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Counts more finished fits. A count of 0 only refreshes the display.
  void advance(std::uint64_t fits);
  /// Takes the bar off the terminal until the next `advance`, to make way for a message.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::uint64_t total_;
  std::uint64_t done_ = 0;
  bool enabled_;
  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point start_;
  Clock::time_point next_showing_;
};

/// As in "25% of 200,000 fits, 5,000 a second, 30 s left".
std::string describe_progress(std::uint64_t done, std::uint64_t total, double seconds);

}  // namespace thetahat::report
