#include "study/runner/step_marker.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <new>
#include <system_error>

namespace thetahat::runner {

StepMarker::StepMarker() {
  void* const page =
      mmap(nullptr, sizeof *code_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot share memory with a worker");
  }
  code_ = new (page) std::atomic<std::uint64_t>(0);
}

StepMarker::~StepMarker() { munmap(code_, sizeof *code_); }

std::optional<Step> StepMarker::get() const {
  const std::uint64_t code = code_->load(std::memory_order_relaxed);
  if (code == 0) return std::nullopt;
  return Step{static_cast<std::uint32_t>((code - 1) / 2), code % 2 == 1};
}

}  // namespace thetahat::runner
