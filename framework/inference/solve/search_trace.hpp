#pragma once

#include <functional>

#include "modelling/model/transform.hpp"

namespace thetahat::solve {

/// If it is set, it is shown every point that an optimizer tries.
inline std::function<void(const model::Transform&, const double* point, double objective)>
    search_trace;

}  // namespace thetahat::solve
