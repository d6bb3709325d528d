#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <vector>

namespace thetahat::numerics {

/// Vector kernels work on whole groups of this many rows, whatever the processor's vector width.
inline constexpr std::size_t lane_count = 16;

/// Rows are evaluated and summed this many at a time. The bits of a sum depend on it.
inline constexpr std::size_t tile_rows = 512;

/// For memory that is yet to be touched. Faults on small pages take a third of a large fit's time.
void prefer_large_pages(void* memory, std::size_t bytes);

template <class Number>
struct PaddedAllocator {
  using value_type = Number;
  static constexpr std::align_val_t alignment{64};

  Number* allocate(std::size_t count) {
    const std::size_t padded = (count + lane_count - 1) / lane_count * lane_count;
    auto* values = static_cast<Number*>(::operator new(padded * sizeof(Number), alignment));
    prefer_large_pages(values, count * sizeof(Number));
    std::fill(values + count, values + padded, Number());
    return values;
  }
  void deallocate(Number* values, std::size_t /*count*/) { ::operator delete(values, alignment); }
  bool operator==(const PaddedAllocator&) const = default;
};

/// Doubles that a vector kernel may be given: aligned, with room after them for a whole group.
using Buffer = std::vector<double, PaddedAllocator<double>>;

}  // namespace thetahat::numerics
