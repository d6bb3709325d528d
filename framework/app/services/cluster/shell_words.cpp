#include "app/services/cluster/shell_words.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace thetahat::services {

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char sign) {
    return std::isalnum(static_cast<unsigned char>(sign)) != 0 ||
           std::string_view("-_./,:+=").find(sign) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char sign : text) quoted += sign == '\'' ? "'\\''" : std::string(1, sign);
  return quoted + "'";
}

std::string shell_line(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

void append_option(Words& words, const std::string& name, const std::string& value) {
  if (value.starts_with('-')) {
    words.push_back(name + '=' + value);
  } else {
    words.insert(words.end(), {name, value});
  }
}

std::string path_operand(const std::filesystem::path& path) {
  return path.native().starts_with('-') ? "./" + path.native() : path.native();
}

void append_plugin_options(Words& words, const PluginOptions& plugins) {
  for (const std::filesystem::path& path : plugins.paths) append_option(words, "--plugins", path);
  if (plugins.allows_commands) words.emplace_back("--allow-commands");
}

}  // namespace thetahat::services
