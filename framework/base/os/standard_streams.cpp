#include "base/os/standard_streams.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

namespace thetahat::os {
namespace {

volatile std::sig_atomic_t pipe_is_broken = 0;

int descriptor_of(Stream stream) {
  return stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
}

}  // namespace

void secure_standard_streams() {
  // `open` gives the lowest free descriptor, which is the closed one.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream) _exit(1);
  }
  // Unlike SIG_IGN, a handler does not pass to the programs that a run starts.
  std::signal(SIGPIPE, [](int /*signal*/) { pipe_is_broken = 1; });
}

bool has_broken_pipe() { return pipe_is_broken != 0; }

bool is_terminal(Stream stream) { return isatty(descriptor_of(stream)) != 0; }

std::size_t terminal_columns(Stream stream) {
  winsize window{};
  return ioctl(descriptor_of(stream), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

}  // namespace thetahat::os
