#include "base/os/files.hpp"

#include <sys/stat.h>

#include <csignal>
#include <string>

namespace thetahat::os {

std::optional<FileIdentity> file_identity(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

bool names_a_descriptor(const std::filesystem::path& path) {
  return path == "/dev/stdin" || path.parent_path() == "/dev/fd" ||
         path.parent_path() == "/proc/self/fd";
}

bool is_pseudo_file(const std::filesystem::path& path) {
  const std::string& text = path.native();
  return text.starts_with("/proc/") || text.starts_with("/sys/") || text.starts_with("/dev/fd/") ||
         text.starts_with("/dev/std");
}

void fail_writes_beyond_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

}  // namespace thetahat::os
