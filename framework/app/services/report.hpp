// `thetahat report`: a folder's tables and report, written again from its store alone.
#pragma once

#include <filesystem>
#include <iosfwd>

namespace thetahat::services {

/// Prints the main tables to `summary`. While a run is going, the report is of its results so far.
/// Returns false if some method has no usable fit in some scenario.
bool rewrite_report(const std::filesystem::path& folder, std::ostream& summary);

}  // namespace thetahat::services
