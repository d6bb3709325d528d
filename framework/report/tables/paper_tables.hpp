// Tables to paste into a paper. Markup in a cell is escaped, and so set as text.
#pragma once

#include <string>
#include <string_view>

#include "report/page/page.hpp"

namespace thetahat::report {

/// A `tabular` for the booktabs package, with numbers lined up on their decimal points.
std::string latex_table(const PageTable& table);

/// A table as GitHub and Pandoc write them, under its caption.
std::string markdown_table(const PageTable& table);

}  // namespace thetahat::report
