// The nested-loop plot of Rücker and Schwarzer: every scenario of a grid, side by side.
#pragma once

#include <span>
#include <string>

#include "report/figures/grid_plots.hpp"

namespace thetahat::report {

/// Adds a wide panel for each quantity, and under them one with the factors' levels as steps.
/// Gives a caption.
std::string add_nested_loop(const Design& design, std::span<const Quantity> quantities,
                            plots::Chart& chart);

}  // namespace thetahat::report
