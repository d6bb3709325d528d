#include "report/terminal/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "base/os/standard_streams.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

constexpr std::chrono::milliseconds quiet_start(200);
constexpr std::chrono::milliseconds terminal_interval(100);
constexpr std::chrono::milliseconds log_interval(10'000);
constexpr const char* erase_line = "\r\x1b[K";

bool can_redraw() {
  const char* kind = std::getenv("TERM");
  return os::is_terminal(os::Stream::error) &&
         (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_width() {
  const std::size_t columns = os::terminal_columns(os::Stream::error);
  return columns > 0 ? columns : 80;
}

/// Rounded down, so that the whole is reached only at the end.
std::uint64_t parts_done(std::uint64_t done, std::uint64_t total, std::uint64_t parts) {
  return done >= total ? parts : done * parts / total;
}

std::string bar(std::uint64_t done, std::uint64_t total) {
  constexpr std::size_t length = 20;
  return fmt::format("[{:.<{}}] ", std::string(parts_done(done, total, length), '#'), length);
}

std::string describe_rate(double per_second) {
  if (per_second >= 10) return grouped(std::llround(per_second)) + " a second";
  if (per_second >= 1) return fmt::format("{:.1f} a second", per_second);
  return fmt::format("{:.1f} s each", 1 / per_second);
}

std::string describe_duration(double seconds) {
  const auto whole = std::llround(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace

std::string describe_progress(std::uint64_t done, std::uint64_t total, double seconds) {
  std::string progress = fmt::format("{}% of {} fit{}", parts_done(done, total, 100),
                                     grouped(total), total == 1 ? "" : "s");
  if (done == 0) return progress;
  const double rate = static_cast<double>(done) / seconds;
  const auto left = static_cast<double>(total - std::min(done, total));
  return fmt::format("{}, {}, {} left", progress, describe_rate(rate),
                     describe_duration(left / rate));
}

ProgressBar::ProgressBar(std::uint64_t total_fits, bool enabled)
    : total_(total_fits),
      enabled_(enabled),
      on_terminal_(can_redraw()),
      start_(Clock::now()),
      next_showing_(start_ + (on_terminal_ ? quiet_start : log_interval)) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() {
  if (drawn_) std::fputs(erase_line, stderr);
  drawn_ = false;
}

void ProgressBar::advance(std::uint64_t fits) {
  done_ += fits;
  const Clock::time_point now = Clock::now();
  if (!enabled_ || now < next_showing_) return;
  next_showing_ = now + (on_terminal_ ? terminal_interval : log_interval);

  const std::string progress =
      describe_progress(done_, total_, std::chrono::duration<double>(now - start_).count());
  if (!on_terminal_) {
    std::fputs((progress + "\n").c_str(), stderr);
    return;
  }
  // A line that wrapped could not be drawn over.
  std::string line = bar(done_, total_) + progress;
  const std::size_t room = terminal_width() - 1;
  if (line.size() > room) line = progress.substr(0, room);
  std::fputs((erase_line + line).c_str(), stderr);
  drawn_ = true;
}

}  // namespace thetahat::report
