#include "modelling/model/constraints/shifted_outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/arguments.hpp"
#include "modelling/distributions/shifted.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/linear_predictors.hpp"

namespace thetahat::model {
namespace {

/// data - shift.
struct Difference {
  Node data, shift;
};

Difference as_difference(Node outcome) {
  const Node zero = outcome->graph->constant(0);
  std::map<Node, Difference, graph::ById> parts;
  for (const Node node : graph::reachable({&outcome, 1})) {
    if (!node->has_parameters()) {
      parts[node] = {node, zero};
      continue;
    }
    Difference sum{zero, zero};
    for (const auto& [input, factor] : linear_inputs(node)) {
      const auto [data, shift] = parts.at(input);
      if (data != zero) sum.data = sum.data + factor * data;
      if (shift != zero) sum.shift = sum.shift + factor * shift;
    }
    parts[node] = sum.data == zero ? Difference{zero, -node} : sum;
  }
  return parts.at(outcome);
}

Nodes columns_read_by(Node node) {
  Nodes columns = graph::reachable({&node, 1});
  std::erase_if(columns, [](Node part) { return part->kind != graph::Kind::column; });
  return columns;
}

/// The name by which the definition of `target` reads `data`, or else the target's own.
std::string name_of_data(Node data, compiler::Compiler& compiler,
                         const language::Statements& definitions, const Name& target) {
  for (const language::Statement& statement : definitions) {
    if (statement.random || statement.targets[0].name.text != target.text) continue;
    for (const language::Expression& operand : statement.value.operands) {
      if (operand.kind == language::Expression::Kind::name &&
          compiler.compile(operand).nodes == Nodes{data}) {
        return operand.text;
      }
    }
  }
  return target.text + " without its shift";
}

}  // namespace

void require_data_or_shift(Node outcome, const Name& name) {
  if (!outcome->has_parameters()) return;
  const auto [data, shift] = as_difference(outcome);
  if (!std::ranges::includes(columns_read_by(shift), columns_read_by(data), graph::ById())) return;
  throw InputError(
      name.where, fmt::format("'{}' depends on a parameter, so it is not data", name.text),
      outcome->is_vector()
          ? "an outcome may be a column less a parameter, as in y - threshold; any "
            "other change needs a Jacobian, so put it in the distribution's arguments"
          : "a parameter's distribution goes in 'prior'; an outcome comes from columns");
}

Observation with_shift_in_distribution(Observation observation, compiler::Compiler& compiler,
                                       const language::Statements& definitions, const Name& name) {
  if (graph::parameters_of(observation.outcomes()).empty()) return observation;
  const auto [data, shift] = as_difference(observation.outcome);
  try {
    observation.distribution = make_shifted(observation.distribution, shift);
  } catch (const distributions::Unsupported& unsupported) {
    throw InputError(name.where, unsupported.what(),
                     "put the parameter in the distribution's arguments");
  }
  // As an argument, a threshold reaches a limit of the family by running off.
  const Node threshold = shift->is(graph::Operation::negate) ? shift->inputs[0] : shift;
  admit(compiler, distributions::shift_argument(threshold), name.where);
  observation.outcome = data;
  for (Node& outcome : observation.further_outcomes) {
    const Difference own = as_difference(outcome);
    if (own.shift != shift) {
      throw InputError(name.where, "the two ends of this interval have different shifts",
                       "take the same parameter from both");
    }
    outcome = own.data;
  }
  if (observation.further_outcomes.empty())
    observation.name = name_of_data(data, compiler, definitions, name);
  return observation;
}

}  // namespace thetahat::model
