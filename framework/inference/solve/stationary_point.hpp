// Classifies a point whose free coordinates are inside their bounds, by the second-order conditions
// (Nocedal and Wright 2006, section 2.1) and by looking along the directions that those leave open.
#pragma once

#include <cstdint>
#include <vector>

#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

using Direction = std::vector<double>;

/// `local` is the model at the point. Both may move a little closer to the optimum, and `local` is
/// left decomposed if it is finite.
Termination classify_interior(const Iterate& at, QuadraticModel& local);

/// The change in the objective when the free coordinates move by `length` times `direction`.
double rise_along(const Iterate& at, const QuadraticModel& local, const Direction& direction,
                  double length);

/// In order, the parameters whose free coordinates take a real part in any of the directions.
std::vector<std::uint32_t> parameters_along(const std::vector<Direction>& directions,
                                            const std::vector<double>& units, const Search& search);

}  // namespace thetahat::solve
