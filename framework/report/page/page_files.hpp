#pragma once

#include "report/output/output_folder.hpp"
#include "report/page/page.hpp"

namespace thetahat::report {

inline constexpr const char* page_file = "report.html";

/// Stages report.html, each plot under plots/, and each table under tables/. Failures throw
/// std::runtime_error.
void write_page_files(const Page& page, OutputFolder& output);

}  // namespace thetahat::report
