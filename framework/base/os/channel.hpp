#pragma once

#include <cstddef>
#include <utility>

namespace thetahat::os {

/// One end of a socket between two processes of this program.
class Channel {
 public:
  static std::pair<Channel, Channel> pair();

  Channel(Channel&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Channel();

  int descriptor() const { return descriptor_; }

  // Each gives false if the other end has gone.
  template <class Plain>
  bool send(const Plain& value) const {
    return write(&value, sizeof value);
  }
  template <class Plain>
  bool receive(Plain& value) const {
    return read(&value, sizeof value);
  }
  /// For a string, or a vector of plain values.
  template <class List>
  bool send_list(const List& list) const {
    return send(list.size()) && write(list.data(), list.size() * sizeof list[0]);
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

  bool write(const void* bytes, std::size_t size) const;
  bool read(void* bytes, std::size_t size) const;

  int descriptor_;
};

}  // namespace thetahat::os
