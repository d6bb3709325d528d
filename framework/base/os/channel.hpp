#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace thetahat::os {

/// Values and lists that cross together, so that their receiver is woken once. It receives them one
/// by one.
class Message {
 public:
  template <class Plain>
  Message& add(const Plain& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  /// For a string, or a vector of plain values.
  template <class List>
  Message& add_list(const List& list) {
    add(list.size());
    bytes_.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof list[0]);
    return *this;
  }
  void clear() { bytes_.clear(); }

 private:
  friend class Channel;
  std::string bytes_;
};

/// One end of a socket between two processes of this program.
class Channel {
 public:
  static std::pair<Channel, Channel> pair();

  Channel(Channel&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Channel();

  /// Waits until some channel has input or has lost its other end, and says which have. Null
  /// entries are skipped. The wait also ends after `limit`, or once the program is interrupted.
  static std::vector<bool> wait_for_any(std::span<const Channel* const> channels,
                                        std::chrono::milliseconds limit);
  /// `wait_for_any` for this channel alone.
  bool wait_for_input(std::chrono::milliseconds limit) const;

  // Sending and receiving block, and return false if the other end has gone.
  bool send(const Message& message) const;
  template <class Plain>
  bool receive(Plain& value) const {
    return read(&value, sizeof value);
  }
  template <class List>
  bool receive_list(List& list) const {
    std::size_t size = 0;
    if (!receive(size)) return false;
    list.resize(size);
    return read(list.data(), size * sizeof list[0]);
  }

 private:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  bool read(void* bytes, std::size_t size) const;

  int descriptor_;
};

}  // namespace thetahat::os
