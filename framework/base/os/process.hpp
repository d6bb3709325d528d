// Child processes. This is the one place where the host forks.
#pragma once

#include <functional>
#include <string>
#include <utility>

namespace thetahat::os {

/// How a process ended: by a signal, or else by exiting with a code.
struct ExitStatus {
  int signal = 0;  ///< 0 if the process exited
  int code = 0;

  bool succeeded() const { return signal == 0 && code == 0; }
  /// Whether the signal was SIGKILL, which comes from outside and is no fault of the process.
  bool was_killed() const;
  /// Such as "Segmentation fault".
  std::string signal_name() const;
};

/// A forked copy of this process. The copy never outlives this object, nor this process even after
/// `kill -9`. A fork copies only the calling thread, so the host starts no threads.
class Process {
 public:
  /// The copy calls `body` and exits with code 0, running no destructors. An exception that escapes
  /// from `body` aborts the copy. Throws a std::system_error if the system refuses to fork.
  explicit Process(const std::function<void()>& body);
  Process(Process&& other) noexcept : id_(std::exchange(other.id_, 0)), status_(other.status_) {}
  ~Process() { kill(); }

  /// Waits until the copy has ended.
  ExitStatus wait();
  /// Kills the copy. A copy that has already ended keeps the status that it ended with.
  ExitStatus kill();

  /// The most memory that the copy has had resident, in bytes. It is 0 once the copy has ended.
  double peak_memory() const;

 private:
  int id_;  ///< 0 once the copy has been waited for
  ExitStatus status_;
};

/// For a child that is to run a plugin's code, which may print or crash: standard output goes
/// unbuffered to standard error, and a crash leaves no core file.
void contain_output_and_crashes();

struct CommandResult {
  ExitStatus status;
  std::string output;  ///< standard output and standard error together

  /// Whether the shell found no program of the given name.
  bool was_not_found() const { return status.code == 127; }
};

/// Runs a line of /bin/sh in a `Process`, and waits for the end of its output.
CommandResult run_shell_command(const std::string& line);

}  // namespace thetahat::os
