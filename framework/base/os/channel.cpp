#include "base/os/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/os/interruption.hpp"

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
    throw std::system_error(errno, std::generic_category(), "cannot connect to a process");
  }
  // With room for a whole block of results, its sender need not wait on each part.
  constexpr int room = 1 << 20;
  for (const int end : ends) setsockopt(end, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  return {Channel(ends[0]), Channel(ends[1])};
}

Channel::~Channel() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::vector<bool> Channel::wait_for_any(std::span<const Channel* const> channels,
                                        std::chrono::milliseconds limit) {
  using std::chrono::milliseconds;
  std::vector<pollfd> watched;
  for (const Channel* channel : channels) {
    watched.push_back({channel != nullptr ? channel->descriptor_ : -1, POLLIN, 0});
  }
  const auto deadline = std::chrono::steady_clock::now() + limit;
  const auto time_left = [&] {
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    return static_cast<int>(std::max(left, milliseconds(0)).count());
  };
  while (poll(watched.data(), watched.size(), time_left()) < 0) {
    if (errno != EINTR || is_interrupted()) break;
  }
  std::vector<bool> is_ready(watched.size());
  for (std::size_t i = 0; i < watched.size(); ++i) is_ready[i] = watched[i].revents != 0;
  return is_ready;
}

bool Channel::wait_for_input(std::chrono::milliseconds limit) const {
  return wait_for_any(std::array{this}, limit).front();
}

bool Channel::send(const Message& message) const {
  const std::string& bytes = message.bytes_;
  return transfer(bytes.size(), [&](std::size_t done) {
    return ::send(descriptor_, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
  });
}

bool Channel::read(void* bytes, std::size_t size) const {
  return transfer(size, [&](std::size_t done) {
    return recv(descriptor_, static_cast<char*>(bytes) + done, size - done, MSG_WAITALL);
  });
}

}  // namespace thetahat::os
