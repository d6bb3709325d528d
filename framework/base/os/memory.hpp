// Memory with properties that `new` cannot give.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace thetahat::os {

/// Zeroed pages that this process shares with every `Process` that it starts from now on.
class SharedMemory {
 public:
  /// Throws std::bad_alloc.
  explicit SharedMemory(std::size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void* start() const { return start_; }

 private:
  std::size_t bytes_;
  void* start_;
};

/// An array in shared memory, of numbers or lock-free atomics, which all start at 0. What a child
/// has written can still be read after the child has died.
template <class Item>
class SharedArray {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  explicit SharedArray(std::size_t count) : memory_(count * sizeof(Item)), count_(count) {
    std::uninitialized_default_construct_n(data(), count);
  }

  Item& operator[](std::size_t index) const { return data()[index]; }
  std::span<Item> items() const { return {data(), count_}; }

 private:
  Item* data() const { return static_cast<Item*>(memory_.start()); }

  SharedMemory memory_;
  std::size_t count_;
};

/// Asks the kernel to back the memory with large pages when it is first touched. A range too short
/// to be sure of holding a whole large page is left alone.
void advise_large_pages(void* memory, std::size_t bytes);

}  // namespace thetahat::os
