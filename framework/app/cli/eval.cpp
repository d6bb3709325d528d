#include <iostream>

#include "app/cli/shared_options.hpp"
#include "app/services/evaluate.hpp"
#include "base/text/text.hpp"

namespace thetahat::cli {

Exit eval_command(const Words& words) {
  const CommandLine line(words, "eval [--plugins PATH] [--] EXPRESSION...", {plugins_option});
  const Words values = services::evaluate_expressions(line.operands(1), read_plugin_options(line));
  for (const std::string& value : values) std::cout << text::printable(value) << '\n';
  return Exit::done;
}

}  // namespace thetahat::cli
