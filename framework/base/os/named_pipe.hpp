// A pipe with a name in the file system, through which another program sends lines.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace thetahat::os {

class NamedPipe {
 public:
  /// Makes it, for this user alone. Throws a std::system_error.
  explicit NamedPipe(const std::filesystem::path& path);
  NamedPipe(const NamedPipe&) = delete;
  NamedPipe& operator=(const NamedPipe&) = delete;
  ~NamedPipe();

  /// Waits for all that is sent up to a line's end. None if the process `sender` ends first.
  std::optional<std::string> read_line(int sender) const;

 private:
  int descriptor_;
};

int own_process_id();

}  // namespace thetahat::os
