#include "output.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace thetahat::command {
namespace {

constexpr std::string_view line_mark = "\x1ethetahat\x1e";

}  // namespace

void Output::add(std::string_view bytes) {
  const std::size_t searched = start_of_tail();
  unread_ += bytes;
  uses_marks_ = uses_marks_ || unread_.find(line_mark, searched) != std::string::npos;
}

std::optional<std::string> Output::take_answer(bool has_read) {
  if (uses_marks_) return take_marked_answer();
  if (!unread_.ends_with('\n') || !(has_read || unread_.starts_with('{'))) return std::nullopt;
  unread_.pop_back();
  return std::exchange(unread_, {});
}

std::optional<std::string> Output::take_marked_answer() {
  while (true) {
    const std::size_t start = unread_.find(line_mark);
    if (start == std::string::npos) {
      pass_on(std::min(unread_.find(line_mark.front(), start_of_tail()), unread_.size()));
      return std::nullopt;
    }
    pass_on(start);
    const std::size_t end = unread_.find('\n');
    if (end == std::string::npos) return std::nullopt;
    std::string line = unread_.substr(line_mark.size(), end - line_mark.size());
    unread_.erase(0, end + 1);
    if (!line.empty()) return line;
  }
}

std::size_t Output::start_of_tail() const {
  return unread_.size() - std::min(unread_.size(), line_mark.size());
}

void Output::pass_on(std::size_t count) {
  std::fwrite(unread_.data(), 1, count, stderr);
  unread_.erase(0, count);
}

}  // namespace thetahat::command
