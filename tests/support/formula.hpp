// Expressions of the model language as functions of numbers, with the bundled plugins.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/language/parser.hpp"
#include "modelling/compiler/compiler.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat::testing {

inline const loader::Registry& bundled_plugins() {
  static const loader::Registry registry({BUILD_DIR "/lib/thetahat/plugins"});
  return registry;
}

inline language::Expression parsed(const std::string& code) {
  return language::parse_expression(errors::Snippet::whole("test", code));
}

/// A constant expression's value, as `thetahat eval` prints it.
inline std::string evaluated(const std::string& code) {
  Graph graph;
  compiler::Scope scope;
  return format_constant(compiler::Compiler(graph, bundled_plugins(), scope).compile(parsed(code)));
}

/// An expression of the named variables, each a single number.
class Formula {
 public:
  using Numbers = std::vector<double>;

  Formula(const std::string& code, const std::vector<std::string>& variables)
      : evaluator_(no_data_, variables.size()),
        sum_(graph_, evaluator_, {{compile(code, variables), {}, scalar}}, true) {}

  double value(const Numbers& at) { return evaluate(at, nullptr, nullptr); }

  Numbers gradient(const Numbers& at) {
    Numbers slopes(at.size());
    evaluate(at, slopes.data(), nullptr);
    return slopes;
  }

  /// Row after row.
  Numbers hessian(const Numbers& at) {
    Numbers slopes(at.size()), curvatures(at.size() * at.size());
    evaluate(at, slopes.data(), curvatures.data());
    return curvatures;
  }

 private:
  Node compile(const std::string& code, const std::vector<std::string>& variables) {
    compiler::Scope scope;
    compiler::Compiler compiler(graph_, bundled_plugins(), scope);
    for (std::uint32_t i = 0; i < variables.size(); ++i) {
      compiler.define({variables[i]}, compiler::Value::of(graph_.parameter(i)));
    }
    return compiler.numbers(parsed(code)).nodes.at(0);
  }

  double evaluate(const Numbers& at, double* gradient, double* hessian) {
    std::copy(at.begin(), at.end(), evaluator_.parameters().begin());
    return sum_.evaluate(gradient, hessian);
  }

  Graph graph_;
  graph::DataSet no_data_;
  graph::Evaluator evaluator_;
  graph::SumOfTerms sum_;
};

/// `count` draws from a distribution such as "gamma(2, 1)", as a simulator makes them.
inline std::vector<double> draws(const std::string& distribution, std::size_t count,
                                 std::uint64_t seed) {
  Graph graph;
  compiler::Scope scope;
  const compiler::Value value =
      compiler::Compiler(graph, bundled_plugins(), scope).distributions(parsed(distribution));
  const graph::DataSet data{.rows = count, .capacity = count, .stream = {seed, 0}};
  graph::Evaluator evaluator(data, 0);
  distributions::Draws sites;
  graph::Tape& tape =
      evaluator.compile(Nodes{broadcast(sample(*value.distribution(0), sites), per_row)});
  tape.run();
  return {tape.result(0), tape.result(0) + count};
}

}  // namespace thetahat::testing
