// A command's options, read with Boost.Program_options.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/commands.hpp"

namespace thetahat::cli {

struct Option {
  enum class Takes { nothing, one_value, many_values };

  std::string name;
  Takes takes;
  std::string value_name;
  std::string help;
};

/// Thrown once `--help` has been answered.
struct HelpShown : std::exception {};

class CommandLine {
 public:
  /// Throws an InputError for an unknown or misused option.
  CommandLine(const Words& words, const std::string& usage, const std::vector<Option>& options);

  /// The words that are no option. Throws an InputError unless there are from `least` to `most`.
  const Words& operands(std::size_t least, std::size_t most = SIZE_MAX) const;

  bool has(const std::string& option) const { return given_.contains(option); }
  Words values(const std::string& option) const;
  std::optional<std::string> value(const std::string& option) const;
  /// Throws an InputError unless the value is a whole number from 1 to `most`.
  std::optional<std::uint64_t> count(const std::string& option, std::uint64_t most) const;

 private:
  std::string usage_;
  Words operands_;
  std::map<std::string, Words> given_;
};

}  // namespace thetahat::cli
