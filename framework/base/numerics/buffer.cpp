#include "base/numerics/buffer.hpp"

#include <sys/mman.h>

#include <memory>

namespace thetahat::numerics {

void prefer_large_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t large_page = 2 << 20;
  if (bytes < 2 * large_page) return;
  void* const aligned = std::align(large_page, large_page, memory, bytes);
  madvise(aligned, bytes / large_page * large_page, MADV_HUGEPAGE);
}

}  // namespace thetahat::numerics
