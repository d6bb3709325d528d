// Messages on standard error. spdlog stays behind this header, which keeps builds quick.
#pragma once

#include <string>
#include <vector>

namespace thetahat::errors {

enum class Verbosity { everything, warnings, errors };

void set_verbosity(Verbosity verbosity);

/// Messages must already be printable.
void log_note(const std::string& message);
/// A note that `--quiet` does not hide, as it explains why nothing seems to happen.
void log_notice(const std::string& message);
/// A warning that repeats an earlier one is dropped, as each scenario would raise it again.
void log_warning(const std::string& message);
void log_error(const std::string& message);

/// Keeps the distinct warnings that are raised while it lasts.
class WarningRecord {
 public:
  WarningRecord();
  WarningRecord(const WarningRecord&) = delete;
  WarningRecord& operator=(const WarningRecord&) = delete;
  ~WarningRecord();

  std::vector<std::string> warnings() const;

 private:
  std::size_t first_;
};

}  // namespace thetahat::errors
