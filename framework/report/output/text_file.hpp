#pragma once

#include <filesystem>
#include <string>

namespace thetahat::report {

/// Throws a std::system_error.
void write_text_file(const std::filesystem::path& file, const std::string& text);

}  // namespace thetahat::report
