// Commands that we write, for a shell to run or for the user to copy.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/services/options.hpp"

namespace thetahat::services {

using Words = std::vector<std::string>;

/// The text in quotes, unless a shell would take every character as it is.
std::string shell_word(const std::string& text);
std::string shell_line(const Words& words);

// The next two functions keep a value that starts with a minus from being read as an option.
void append_option(Words& words, const std::string& name, const std::string& value);
std::string path_operand(const std::filesystem::path& path);

/// Appends the options that give another `thetahat` the same plugins and permissions.
void append_plugin_options(Words& words, const PluginOptions& plugins);

}  // namespace thetahat::services
