#include <iostream>

#include "app/cli/command_line.hpp"
#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/language/parser.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::cli {

Exit eval_command(const Words& words) {
  const CommandLine line(words, "eval [--plugins PATH] [--] EXPRESSION...", {plugins_option});
  const Words& expressions = line.operands(1);
  const loader::Registry registry(line.plugin_paths());
  std::string answers;
  for (const std::string& code : expressions) {
    Graph graph;
    compiler::Scope scope;
    const language::Expression expression =
        language::parse_expression(errors::Snippet::whole("expression", code));
    const compiler::Value value = compiler::Compiler(graph, registry, scope).compile(expression);
    if (value.is_distribution()) {
      throw InputError(expression.where, "a distribution has no one value",
                       "take a function of it, such as mean(d), cdf(d, x) or quantile(d, p)");
    }
    answers += text::printable(format_constant(value)) + '\n';
  }
  std::cout << answers;
  return Exit::done;
}

}  // namespace thetahat::cli
