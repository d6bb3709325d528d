#pragma once

#include <cstddef>
#include <span>

namespace thetahat::numerics {

/// The value that sorting would put at `place`. It overwrites the values, none of which may be NaN.
double ranked_value(std::span<double> values, std::size_t place);

}  // namespace thetahat::numerics
