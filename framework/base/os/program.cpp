#include "base/os/program.hpp"

#include <gnu/libc-version.h>

#include <cerrno>

namespace thetahat::os {

std::filesystem::path program_file() { return std::filesystem::read_symlink(program_image()); }

std::filesystem::path program_image() { return "/proc/self/exe"; }

std::string invocation_name() { return program_invocation_name; }

std::string c_library_version() { return gnu_get_libc_version(); }

}  // namespace thetahat::os
