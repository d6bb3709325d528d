#pragma once

#include <string>
#include <string_view>

#include "report/plots/chart.hpp"

namespace thetahat::plots {

/// One `svg` element, which can be a file or stand in a page. The element has no ids, links,
/// scripts or style sheets.
std::string draw(const Chart& chart);

}  // namespace thetahat::plots
