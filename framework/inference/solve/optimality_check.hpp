// Decides whether the point at which a search ended is an optimum, and if not, why not. Most points
// pass on Newton's decrement (Boyd and Vandenberghe 2004, section 9.5). The others are tried on
// their bounds, classified by their curvature, and followed along their ridges.
#pragma once

#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

/// It may move the point onto bounds, or closer to the optimum that it is at. For an optimum,
/// `local` is then the model there, and its step is the last correction to make.
Termination check_optimality(const Iterate& at, QuadraticModel& local);

}  // namespace thetahat::solve
