#include "base/loader/plugin_call.hpp"

#include <algorithm>
#include <iterator>
#include <string>

namespace thetahat::loader {

void throw_plugin_error(const th_error& error) {
  const std::string text(std::begin(error.text), std::ranges::find(error.text, '\0'));
  throw PluginError(text.empty() ? "the plugin failed without saying why" : text);
}

}  // namespace thetahat::loader
