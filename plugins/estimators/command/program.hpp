// Another program, kept alive, that answers each line with a line.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "output.hpp"
#include "process_group.hpp"

namespace thetahat::command {

struct ProgramEnded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// By SIGTERM or SIGKILL.
struct ProgramKilled : ProgramEnded {
  using ProgramEnded::ProgramEnded;
};

/// The file that `name` would run from `folder`. Throws if there is none.
std::filesystem::path find_program(const std::string& name, const std::filesystem::path& folder);

class Program {
 public:
  /// No shell sees the arguments. What it writes to standard error is passed on, so a pipe
  /// that loses its reader is no error of its. It ends with this process, and so
  /// does all that it starts.
  Program(std::vector<std::string> arguments, const std::filesystem::path& folder);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// `request` ends in a new line, and the answer has none. Throws ProgramEnded.
  std::string exchange(const std::string& request);

 private:
  bool has_read_all() const;
  /// Adds to `output_` what is waiting. Gives false at the end of the output.
  bool read_output();
  void pass_on_errors();
  [[noreturn]] void report_end();

  ProcessGroup group_;
  pid_t process_;
  int to_program_, from_program_, errors_;
  int unread_;  ///< our copy of its end of the pipe, so that writing never raises SIGPIPE
  Output output_;
};

}  // namespace thetahat::command
