#include "base/os/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace thetahat::os {
namespace {

/// Repeats `move(done)` until it has moved `size` bytes.
template <class Move>
bool transfer(std::size_t size, Move move) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    done += moved;
  }
  return true;
}

}  // namespace

std::pair<Channel, Channel> Channel::pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker");
  }
  return {Channel(ends[0]), Channel(ends[1])};
}

Channel::~Channel() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Channel::write(const void* bytes, std::size_t size) const {
  return transfer(size, [&](std::size_t done) {
    return ::send(descriptor_, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
  });
}

bool Channel::read(void* bytes, std::size_t size) const {
  return transfer(size, [&](std::size_t done) {
    return recv(descriptor_, static_cast<char*>(bytes) + done, size - done, MSG_WAITALL);
  });
}

}  // namespace thetahat::os
