#pragma once

#include <chrono>

namespace thetahat::os {

/// The time since some fixed moment, good to a few milliseconds. The clock is read from memory, at
/// a hundredth of the quickest fit's cost, so a loop may ask before every fit.
std::chrono::nanoseconds coarse_time();

}  // namespace thetahat::os
