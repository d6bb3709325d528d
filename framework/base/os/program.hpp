// Facts about the running program.
#pragma once

#include <filesystem>
#include <string>

namespace thetahat::os {

/// The absolute path from which the program was started, with links resolved.
std::filesystem::path program_file();

/// A path that gives the running program's bytes, even after a rebuild has replaced its file.
std::filesystem::path program_image();

/// The program's name as the user typed it, for a command that the user is to copy.
std::string invocation_name();

/// Such as "2.36".
std::string c_library_version();

}  // namespace thetahat::os
