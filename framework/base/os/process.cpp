#include "base/os/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <system_error>

namespace thetahat::os {
namespace {

[[noreturn]] void throw_cannot_start() {
  throw std::system_error(errno, std::generic_category(), "cannot start a process");
}

[[noreturn]] void run_as_child(const std::function<void()>& body, pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);  // The parent died before the line above took effect.
  body();
  std::fflush(nullptr);
  _exit(0);
}

/// A pipe whose ends are closed with it, and in any program that is started.
class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw_cannot_start();
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }

  int write_end() const { return ends_[1]; }

  /// Closes this process's write end, and reads until every other writer has closed its own.
  std::string read_to_end() {
    close(std::exchange(ends_[1], -1));
    std::string bytes;
    std::array<char, 4096> chunk{};
    for (ssize_t count = 0; (count = read(ends_[0], chunk.data(), chunk.size())) != 0;) {
      if (count > 0) bytes.append(chunk.data(), count);
      if (count < 0 && errno != EINTR) break;
    }
    return bytes;
  }

 private:
  std::array<int, 2> ends_{};
};

}  // namespace

bool ExitStatus::was_killed() const { return signal == SIGKILL; }

std::string ExitStatus::signal_name() const { return strsignal(signal); }

Process::Process(const std::function<void()>& body) {
  const pid_t parent = getpid();
  std::fflush(nullptr);  // Otherwise both processes would write what is in the buffers.
  id_ = fork();
  if (id_ < 0) throw_cannot_start();
  if (id_ == 0) run_as_child(body, parent);
}

ExitStatus Process::wait() {
  if (id_ == 0) return status_;
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                : ExitStatus{.code = WEXITSTATUS(status)};
  return status_;
}

ExitStatus Process::kill() {
  if (id_ != 0) ::kill(id_, SIGKILL);
  return wait();
}

double Process::peak_memory() const {
  std::ifstream status("/proc/" + std::to_string(id_) + "/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return 1024 * kilobytes;
}

void contain_output_and_crashes() {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
}

CommandResult run_shell_command(const std::string& line) {
  Pipe pipe;
  Process shell([&] {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(pipe.write_end(), stream);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(127);
  });
  std::string output = pipe.read_to_end();
  return {shell.wait(), std::move(output)};
}

}  // namespace thetahat::os
