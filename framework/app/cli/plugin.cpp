#include <fmt/core.h>

#include <iostream>

#include "app/cli/plugin_descriptions.hpp"
#include "app/cli/shared_options.hpp"
#include "app/plugin_check/library_check.hpp"
#include "app/services/plugin_scaffold.hpp"
#include "base/errors/input_error.hpp"
#include "base/loader/installation.hpp"
#include "base/text/text.hpp"

namespace thetahat::cli {
namespace {

using Takes = Option::Takes;

const Option markdown_option{"markdown", Takes::nothing, "",
                             "list: every component in full, as a page"};
const Option language_option{"language", Takes::one_value, "c|cpp",
                             "new: of the source (default: cpp)"};
const Option timeout_option{"timeout", Takes::one_value, "SECONDS",
                            "check: for each check (default: 60)"};

const Option with_option{"with", Takes::one_value, "FILE.toml",
                         "check: an experiment with the components' arguments, options and data"};

constexpr const char* usage =
    "plugin list                 the distributions, estimators and optimizers\n"
    "       thetahat plugin show NAME            one's arguments or options\n"
    "       thetahat plugin new KIND NAME        start a distribution, estimator or optimizer\n"
    "       thetahat plugin check FILE           test every component of a library";

/// The user's own folders stay out, as one of them may hold an earlier build of this very plugin.
Exit check(const CommandLine& line) {
  const std::filesystem::path file = line.operands(2, 2)[1];
  std::vector<std::filesystem::path> others;
  for (const std::string& path : line.values(plugins_option.name)) others.emplace_back(path);
  const plugin_check::Finding finding =
      plugin_check::check_library(file, others, line.value(with_option.name),
                                  line.count(timeout_option.name, 1'000'000).value_or(60));
  std::cout << finding.text;
  return finding.verdict == plugin_check::Finding::Verdict::holds ? Exit::done : Exit::broke;
}

void start_plugin(const CommandLine& line) {
  const Words& operands = line.operands(3, 3);
  const std::string &kind = operands[1], &name = operands[2];
  const std::string source =
      services::write_scaffold(kind, name, line.value(language_option.name).value_or("cpp"));
  std::cout << fmt::format(
      "{0}/{1} is a working {2}, for you to change. To build, check and run it:\n\n"
      "  cmake -S {0} -B {0}/build && cmake --build {0}/build\n"
      "  thetahat plugin check {0}/build/{0}.so\n"
      "  thetahat run {0}/example.toml --plugins {0}/build\n",
      name, source, kind);
}

}  // namespace

Exit plugin_command(const Words& words) {
  const CommandLine any(
      words, usage,
      {plugins_option, markdown_option, language_option, timeout_option, with_option});
  const std::string& action = any.operands(1)[0];
  if (action == "check")
    return check({words, usage, {plugins_option, timeout_option, with_option}});
  if (action == "list") {
    const CommandLine line(words, usage, {plugins_option, markdown_option});
    line.operands(1, 1);
    const loader::Registry registry = read_plugin_options(line).load();
    std::cout << (line.has(markdown_option.name) ? reference_page(registry)
                                                 : list_components(registry));
  } else if (action == "show") {
    const CommandLine line(words, usage, {plugins_option});
    std::cout << show_component(read_plugin_options(line).load(), line.operands(2, 2)[1]);
  } else if (action == "new") {
    start_plugin({words, usage, {language_option}});
  } else {
    throw InputError(fmt::format("unknown command 'plugin {}'", action),
                     text::suggest(action, {"list", "show", "new", "check"}));
  }
  return Exit::done;
}

}  // namespace thetahat::cli
