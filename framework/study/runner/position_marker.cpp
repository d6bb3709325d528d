#include "study/runner/position_marker.hpp"

namespace thetahat::runner {

std::optional<TaskPosition> PositionMarker::get() const {
  const std::uint64_t code = code_[0].load(std::memory_order_relaxed);
  if (code == 0) return std::nullopt;
  return TaskPosition{static_cast<std::uint32_t>((code - 1) / activity_count),
                      static_cast<Activity>((code - 1) % activity_count)};
}

}  // namespace thetahat::runner
