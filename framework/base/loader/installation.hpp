// Where the program's own files are. A build folder is laid out as an installation is.
#pragma once

#include <filesystem>
#include <string>

namespace thetahat::loader {

/// The folder above the program's, so that the whole tree can be moved.
std::filesystem::path installation_root();

inline std::filesystem::path bundled_plugin_folder() {
  return installation_root() / "lib/thetahat/plugins";
}
inline std::filesystem::path shared_folder() { return installation_root() / "share/thetahat"; }

/// A hash of the running program's bytes. Results are reused only by the build that made them.
const std::string& build_hash();

}  // namespace thetahat::loader
