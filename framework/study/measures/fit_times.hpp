#pragma once

#include <cstdint>

#include "study/measures/moments.hpp"
#include "study/store/store.hpp"

namespace thetahat::measures {

/// The mean of the times in `seconds_attachment`, less the longest tenth, which are mostly those
/// that the machine interrupted. NaN if there are none.
Figure seconds_a_fit(const store::Store& store, const store::Cell& cell,
                     std::uint64_t replications);

}  // namespace thetahat::measures
