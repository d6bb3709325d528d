#pragma once

#include "report/output_folder.hpp"
#include "report/page.hpp"

namespace thetahat {

inline constexpr const char* page_file = "report.html";

/// Stages report.html, each plot under plots/, and each table under tables/. Failures throw
/// std::runtime_error.
void write_page_files(const Page& page, OutputFolder& output);

}  // namespace thetahat
