// Code that may crash, hang or print, run in a child process.
#pragma once

#include <functional>
#include <string>

namespace thetahat::plugin_check {

struct Finding {
  enum Verdict : char { holds, inapplicable, fails };

  Verdict verdict = holds;
  std::string text;
};

/// What `body` returns or throws in a forked copy of this process, or else how the copy died. What
/// `body` prints goes to standard error. With 0 `seconds` there is no time limit.
Finding run_in_child(const std::function<Finding()>& body, unsigned seconds);

}  // namespace thetahat::plugin_check
