#include "base/os/named_pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace thetahat::os {

// It is opened for writing too, so that it does not end whenever a sender closes it.
NamedPipe::NamedPipe(const std::filesystem::path& path)
    : descriptor_(mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0
                      ? open(path.c_str(), O_RDWR | O_CLOEXEC)
                      : -1) {
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make " + path.string());
}

NamedPipe::~NamedPipe() { close(descriptor_); }

std::optional<std::string> NamedPipe::read_line(int sender) const {
  constexpr int milliseconds_between_looks = 500;
  std::string line;
  std::array<char, 4096> part{};
  while (!line.ends_with('\n')) {
    pollfd watched{descriptor_, POLLIN, 0};
    if (poll(&watched, 1, milliseconds_between_looks) > 0) {
      const ssize_t count = read(descriptor_, part.data(), part.size());
      if (count > 0) line.append(part.data(), count);
    } else if (kill(sender, 0) != 0) {
      return std::nullopt;
    }
  }
  return line;
}

int own_process_id() { return getpid(); }

}  // namespace thetahat::os
