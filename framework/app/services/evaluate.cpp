#include "app/services/evaluate.hpp"

#include "base/errors/input_error.hpp"
#include "input/language/parser.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::services {

std::vector<std::string> evaluate_expressions(const std::vector<std::string>& expressions,
                                              const PluginOptions& plugins) {
  const loader::Registry registry = plugins.load();
  std::vector<std::string> values;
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
    values.push_back(format_constant(value));
  }
  return values;
}

}  // namespace thetahat::services
