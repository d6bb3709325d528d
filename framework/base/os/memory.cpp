#include "base/os/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace thetahat::os {

SharedMemory::SharedMemory(std::size_t bytes)
    : bytes_(std::max<std::size_t>(bytes, 1)),
      start_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
  if (start_ == MAP_FAILED) throw std::bad_alloc();
}

SharedMemory::~SharedMemory() { munmap(start_, bytes_); }

void advise_large_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t large_page = 2 << 20;
  if (bytes < 2 * large_page) return;
  void* const aligned = std::align(large_page, large_page, memory, bytes);
  madvise(aligned, bytes / large_page * large_page, MADV_HUGEPAGE);
}

}  // namespace thetahat::os
