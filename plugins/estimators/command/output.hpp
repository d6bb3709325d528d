// A program's standard output, from which its answers are taken.
//
// A plain program writes nothing there but answers. R cannot keep compiled code or system() from
// writing there too, so the helpers start each of their own lines with a mark, and say first that
// they do so with a line that has only the mark. The rest of such a program's output is passed on
// to standard error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace thetahat::command {

class Output {
 public:
  void add(std::string_view bytes);
  std::size_t size() const { return unread_.size(); }

  /// The next answer, without its new line, once it is whole. Until the program `has_read` the
  /// request, a line that is no JSON may be a greeting from before its helper started.
  std::optional<std::string> take_answer(bool has_read);

  /// For a program that has ended: passes on what it wrote last.
  void pass_on_rest() {
    if (uses_marks_) pass_on(unread_.size());
  }

 private:
  std::optional<std::string> take_marked_answer();
  /// From here on, the bytes may be the first part of a mark.
  std::size_t start_of_tail() const;
  void pass_on(std::size_t count);

  std::string unread_;
  bool uses_marks_ = false;
};

}  // namespace thetahat::command
