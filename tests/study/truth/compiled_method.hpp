#pragma once

#include "study/scenario/method_context.hpp"
#include "study/truth/truths.hpp"
#include "support/experiments.hpp"

namespace thetahat::testing {

/// The estimands and truths of an experiment's first method, in the first scenario.
struct CompiledMethod {
  explicit CompiledMethod(const std::string& toml) : study(toml) {
    compiler.set_rows(graph::Rows(graph, {}));
    estimands = compile_estimands(model::compile_statements(compiler, context.entry),
                                  context.entry.derive, data.rows());
    slots_fitted = scope.slots_read();
    scope.lift_truth_guard();
    truths = truth::find_truths(context.entry, estimands, compiler, scope);
  }

  Scenarios study;
  scenario::ScenarioData data = study.data_at(0);
  scenario::MethodContext context{study.experiment, study.experiment.methods[0], data,
                                  bundled_plugins()};
  RowList kept{data.rows()};
  Graph graph;
  scenario::MethodScope scope{data, kept, context.entry.known, graph};
  compiler::Compiler compiler{graph, bundled_plugins(), scope};
  std::vector<model::Estimand> estimands;
  scenario::Slots slots_fitted;
  std::vector<truth::Truth> truths;
};

}  // namespace thetahat::testing
