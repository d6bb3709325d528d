// Which directions an objective leaves loose where it has no single optimum, as when a level has no
// rows. Whatever does not change along them is identified all the same.
#pragma once

#include <optional>
#include <span>

#include "inference/solve/search.hpp"
#include "inference/solve/solution.hpp"

namespace thetahat::solve {

/// Each is the covariance of a move of the parameters by one of the search's units, along the loose
/// directions or along all.
struct LooseDirections {
  Covariance loose, all;
};

/// Nothing unless the point is an optimum along the other directions. A coordinate that was
/// `set_aside` counts as loose.
std::optional<LooseDirections> loose_directions(const Iterate& at,
                                                std::span<const std::size_t> set_aside);

}  // namespace thetahat::solve
