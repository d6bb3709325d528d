#include "app/cli/command_line.hpp"

#include <boost/program_options.hpp>
#include <charconv>
#include <iostream>

#include "app/services/shell_words.hpp"
#include "base/errors/input_error.hpp"
#include "base/loader/registry.hpp"
#include "base/text/text.hpp"

namespace thetahat::cli {
namespace {

namespace po = boost::program_options;

po::options_description description_of(const std::vector<Option>& options) {
  po::options_description description("options", 100);
  for (const Option& option : options) {
    if (option.takes == Option::Takes::nothing) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(),
                                po::value<std::string>()->value_name(option.value_name),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "show this");
  return description;
}

}  // namespace

const Option plugins_option{"plugins", Option::Takes::many_values, "PATH",
                            "also load this plugin, or this folder of them"};
const Option commands_option{"allow-commands", Option::Takes::nothing, "",
                             "let the experiment run the programs that it names"};
const Option set_option{"set", Option::Takes::many_values, "KEY=VALUE",
                        "change a key of the experiment, such as data.rows=50"};

std::optional<std::uint64_t> read_whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

CommandLine::CommandLine(const Words& words, const std::string& usage,
                         const std::vector<Option>& options)
    : usage_("usage: thetahat " + usage) {
  const po::options_description description = description_of(options);
  try {
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const auto parsed = po::command_line_parser(words).options(description).style(style).run();
    for (const po::option& word : parsed.options) {
      Words& values = word.position_key >= 0 ? operands_ : given_[word.string_key];
      values.insert(values.end(), word.value.begin(), word.value.end());
    }
  } catch (const po::unknown_option& unknown) {
    Words names{"--help"};
    for (const Option& option : options) names.push_back("--" + option.name);
    const std::string name = unknown.get_option_name();
    throw InputError("unknown option '" + name + "'",
                     name.starts_with("--") ? text::suggest(name.substr(0, name.find('=')), names)
                                            : "put -- before an argument that starts with a minus");
  } catch (const po::error& error) {
    throw InputError(error.what(), usage_);
  }
  if (has("help")) {
    std::cout << usage_ << "\n\n" << description;
    throw HelpShown();
  }
  for (const Option& option : options) {
    if (option.takes == Option::Takes::one_value && values(option.name).size() > 1) {
      throw InputError("--" + option.name + " is given more than once", usage_);
    }
  }
}

const Words& CommandLine::operands(std::size_t least, std::size_t most) const {
  if (operands_.size() < least) throw InputError("an argument is missing", usage_);
  if (operands_.size() > most) throw InputError("unexpected '" + operands_[most] + "'", usage_);
  return operands_;
}

Words CommandLine::values(const std::string& option) const {
  return has(option) ? given_.at(option) : Words();
}

std::optional<std::string> CommandLine::value(const std::string& option) const {
  return has(option) ? std::optional(given_.at(option).at(0)) : std::nullopt;
}

std::optional<std::uint64_t> CommandLine::count(const std::string& option,
                                                std::uint64_t most) const {
  const std::optional<std::string> text = value(option);
  if (!text) return std::nullopt;
  const std::uint64_t number = read_whole_number(*text).value_or(0);
  if (number >= 1 && number <= most) return number;
  throw InputError("--" + option + " is '" + *text + "'",
                   "give a whole number from 1 to " + std::to_string(most));
}

Words CommandLine::repeat(const std::vector<Option>& options) const {
  Words words;
  for (const Option& option : options) {
    const std::string name = "--" + option.name;
    if (option.takes == Option::Takes::nothing && has(option.name)) words.push_back(name);
    for (const std::string& value : values(option.name))
      services::append_option(words, name, value);
  }
  return words;
}

std::vector<std::filesystem::path> CommandLine::plugin_paths() const {
  const Words extra = values(plugins_option.name);
  return loader::plugin_search_path({extra.begin(), extra.end()});
}

}  // namespace thetahat::cli
