#include "app/cli/command_line.hpp"

#include <boost/program_options.hpp>
#include <iostream>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "base/text/whole_number.hpp"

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
  const std::optional<std::string> given = value(option);
  if (!given) return std::nullopt;
  const std::uint64_t number = text::read_whole_number(*given).value_or(0);
  if (number >= 1 && number <= most) return number;
  throw InputError("--" + option + " is '" + *given + "'",
                   "give a whole number from 1 to " + std::to_string(most));
}

}  // namespace thetahat::cli
