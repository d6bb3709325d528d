// The nested-loop plot of Rücker and Schwarzer (2014): every scenario of a grid, side by side.
#pragma once

#include <span>
#include <string>

#include "report/figures/grid_plots.hpp"

namespace thetahat::report {

/// Adds a wide panel for each quantity, and below those a panel of the factors' levels as steps.
/// Gives a caption.
std::string add_nested_loop(const FactorialDesign& design,
                            std::span<const PlottedQuantity> quantities, plots::Chart& chart);

}  // namespace thetahat::report
