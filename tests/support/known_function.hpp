// A formula of named parameters as an objective, with no model or data behind it.
#pragma once

#include <string>
#include <vector>

#include "inference/solve/solver.hpp"
#include "support/formula.hpp"

namespace thetahat::testing {

inline solve::OptimizerChoice bundled_optimizer(const std::string& name,
                                                const loader::GivenOptions& options = {}) {
  const th_optimizer* optimizer = bundled_plugins().optimizer({name}).descriptor;
  return {optimizer, {*optimizer, options}};
}

class KnownFunction final : public solve::Objective {
 public:
  KnownFunction(const std::string& code, std::vector<compiler::Parameter> named)
      : parameters(std::move(named)),
        transform(parameters),
        evaluator(no_data, parameters.size()),
        function_(graph, evaluator, transform, {{node(code), {}, scalar}}, false) {}

  Node node(const std::string& code) {
    compiler::Scope scope;
    compiler::Compiler compiler(graph, bundled_plugins(), scope);
    for (std::uint32_t i = 0; i < parameters.size(); ++i)
      compiler.define({parameters[i].name}, compiler::Value::of(graph.parameter(i)));
    return compiler.numbers(parsed(code)).nodes[0];
  }

  double evaluate(const double* point, double* gradient, solve::Hessian* hessian) override {
    const double value = function_.evaluate(point, gradient, dense_or_null(hessian));
    return value == -infinity ? infinity : value;  // A LogDensity gives that for NaN.
  }

  /// From these values of the parameters.
  solve::Solution solve_from(
      const std::vector<double>& start,
      const solve::OptimizerChoice& optimizer = bundled_optimizer("newton")) {
    std::vector<double> point(transform.dimension());
    transform.from_parameters(start.data(), point.data());
    return solve::solve(*this, point, {transform, optimizer});
  }

  const std::vector<compiler::Parameter> parameters;
  model::Transform transform;
  Graph graph;
  const graph::DataSet no_data;
  graph::Evaluator evaluator;

 private:
  model::LogDensity function_;
};

}  // namespace thetahat::testing
