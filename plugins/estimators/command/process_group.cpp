#include "process_group.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

namespace thetahat::command {
namespace {

/// Does the work of `closefrom`, which glibc has only since 2.34. The `close_range` call came with
/// Linux 5.9; before that, /proc lists the open descriptors.
void close_descriptors_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  std::vector<int> open;
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unlisted)) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : open) {
    if (descriptor >= first) close(descriptor);
  }
}

/// The leader must hold nothing open, as other processes wait for our pipes and sockets to close.
[[noreturn]] void lead(int lifeline) {
  setpgid(0, 0);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  dup2(lifeline, STDIN_FILENO);
  close_descriptors_from(STDOUT_FILENO);
  char never = 0;
  while (read(STDIN_FILENO, &never, 1) < 0 && errno == EINTR) continue;
  kill(-getpid(), SIGKILL);
  _exit(0);
}

}  // namespace

ProcessGroup::ProcessGroup() {
  std::array<int, 2> ends{};
  leader_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (leader_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start the program");
  }
  if (leader_ == 0) lead(ends[0]);
  setpgid(leader_, leader_);  // Here too, so that the group exists whichever of us runs first.
  close(ends[0]);
  lifeline_ = ends[1];
}

ProcessGroup::~ProcessGroup() {
  kill(-leader_, SIGKILL);
  waitpid(leader_, nullptr, 0);
  close(lifeline_);
}

}  // namespace thetahat::command
