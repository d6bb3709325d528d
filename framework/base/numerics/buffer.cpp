#include "base/numerics/buffer.hpp"

#include "base/os/memory.hpp"

namespace thetahat::numerics {

void prefer_large_pages(void* memory, std::size_t bytes) { os::advise_large_pages(memory, bytes); }

}  // namespace thetahat::numerics
