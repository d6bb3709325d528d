// Chooses which ridges to follow where the Hessian leaves an optimum in doubt.
#pragma once

#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/ridge_profile.hpp"

namespace thetahat::solve {

/// `local` is the model at the point, and `so_far` is what `classify_interior` made of it.
RidgeFinding search_ridges(const Iterate& at, const QuadraticModel& local, Status so_far);

/// Whether an optimum may lie on all of these bounds. An argument of a family reaches a limit of
/// that family, but a coefficient that runs off is a failure.
bool are_attainable(const std::vector<ActiveBound>& bounds, const model::Transform& transform);

}  // namespace thetahat::solve
