// The arguments at which a family is tried.
#pragma once

#include "app/plugin_check/check.hpp"

namespace thetahat::plugin_check {

using Numbers = std::vector<double>;
/// The elements of each argument.
using Arguments = std::vector<Numbers>;

inline bool has_vector_outcome(const th_distribution& family) {
  return (family.flags & TH_DISTRIBUTION_VECTOR) != 0;
}

/// Three sets of moderate size, with two elements for a vector outcome. With `are_rising`, each
/// array's elements are in order.
std::vector<Arguments> standard_arguments(const th_distribution& family, bool are_rising);

/// Those at which the setting's experiment simulates the family, if they are constants and a vector
/// outcome has two elements.
std::vector<Arguments> given_arguments(const th_distribution& family, const Setting& setting);

}  // namespace thetahat::plugin_check
