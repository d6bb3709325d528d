// Runs a family's `start` or `mle` on a sample. The model language has no name for them, and a fit
// would hide a wrong one, as the host then searches.
#pragma once

#include <thetahat/abi.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace thetahat::testing {

/// What the formula `id` gives, or nothing if the family lacks it. The elements to be estimated are
/// NaN in `arguments`.
std::vector<double> estimate(const th_distribution& family, std::string_view id,
                             const std::vector<std::vector<double>>& arguments,
                             const std::vector<double>& sample);

}  // namespace thetahat::testing
