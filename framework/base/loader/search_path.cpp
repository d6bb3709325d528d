#include <cstdlib>
#include <sstream>
#include <system_error>

#include "base/loader/installation.hpp"
#include "base/loader/registry.hpp"

namespace thetahat::loader {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

/// Empty if the user has no home. A relative setting counts as none, so that the working directory
/// never supplies code by accident.
fs::path user_folder() {
  const fs::path data_home = environment("XDG_DATA_HOME");
  if (data_home.is_absolute()) return data_home / "thetahat/plugins";
  const fs::path home = environment("HOME");
  return home.is_absolute() ? home / ".local/share/thetahat/plugins" : fs::path();
}

}  // namespace

PluginPaths plugin_search_path(const std::vector<fs::path>& extra) {
  PluginPaths lists{{bundled_plugin_folder()}, {user_folder()}};
  std::istringstream listed(environment("THETAHAT_PLUGIN_PATH"));
  for (std::string entry; std::getline(listed, entry, ':');) lists.back().emplace_back(entry);

  for (std::vector<fs::path>& paths : lists) {
    std::erase_if(paths, [](const fs::path& path) {
      std::error_code unreachable;
      return !fs::exists(path, unreachable);
    });
  }
  lists.push_back(extra);
  return lists;
}

}  // namespace thetahat::loader
