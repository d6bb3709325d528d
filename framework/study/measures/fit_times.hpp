#pragma once

#include <cstdint>

#include "study/measures/moments.hpp"
#include "study/store/store.hpp"

namespace thetahat::measures {

/// The trimmed mean of the times in `seconds_attachment`. The longest tenth is left out, as mostly
/// fits that the system interrupted. NaN if no fit was timed.
Figure seconds_a_fit(const store::Store& store, const store::Cell& cell,
                     std::uint64_t replications);

}  // namespace thetahat::measures
