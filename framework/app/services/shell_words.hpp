// Commands that we write, for a shell to run or for the user to copy.
#pragma once

#include <filesystem>
#include <string>

#include "app/cli/commands.hpp"

namespace thetahat::services {

/// Quoted, unless a shell would take every character as it is.
std::string shell_word(const std::string& text);
std::string shell_line(const cli::Words& words);

// These two keep a value that starts with a minus from being read as an option.
void append_option(cli::Words& words, const std::string& name, const std::string& value);
std::string path_operand(const std::filesystem::path& path);

}  // namespace thetahat::services
