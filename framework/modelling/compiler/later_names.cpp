#include "modelling/compiler/later_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/across_rows/equations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

void substitute_in(LaterNames::Definitions& definitions, const graph::Solution& substitutes) {
  const auto has_unknowns = [](const Nodes& nodes) {
    return std::ranges::any_of(nodes, [](Node node) { return node->has_unknowns; });
  };
  for (auto& [name, value] : definitions) {
    if (has_unknowns(value.nodes)) value.nodes = graph::substitute(value.nodes, substitutes);
    if (has_unknowns(value.by)) value.by = graph::substitute(value.by, substitutes);
    for (distributions::DistributionPointer& each : value.distributions) {
      if (has_unknowns(each->operands()))
        each = each->with_operands(each->graph(), graph::substitute(each->operands(), substitutes));
    }
  }
}

}  // namespace

Value LaterNames::read(const Name& name, Graph& graph, const graph::Series& series,
                       bool may_have_parameters) {
  const auto is_it = [&](const Awaited& each) { return each.name.text == name.text; };
  if (awaited_.empty()) gaps_ = new_unknown(graph, series.extent(), false);
  if (std::ranges::none_of(awaited_, is_it))
    awaited_.push_back({new_unknown(graph, series.extent(), may_have_parameters), name});
  return Value::of(in_fitted_rows(std::ranges::find_if(awaited_, is_it)->unknown));
}

Nodes LaterNames::values_in(const Definitions& definitions, const graph::Series& series) const {
  Nodes values;
  for (const auto& [unknown, name] : awaited_) {
    const Value& value = definitions.at(name.text);
    if (!value.is_single() || value.text || value.is_distribution()) {
      throw InputError(
          name.where,
          fmt::format("'{}' is read before it is defined, so it must be one number for each row",
                      name.text),
          "give each element of an array a name of its own, and code text as numbers");
    }
    values.push_back(series.widened(value.nodes[0]));
  }
  return values;
}

/// The rows in which a definition, or something whose lag it reads, is missing; or none.
Node LaterNames::find_gaps(NodeSpan values, const graph::Series& series) const {
  const Nodes without = graph::substitute(values, {{gaps_, gaps_->graph->constant(0)}});
  Node gaps = series.gaps_in(without);
  for (const Node node : graph::reachable(without)) {
    const Node own = node->is(graph::Across::previous) ? node->inputs[1] : Node();
    if (own && own != broadcast(own->graph->constant(0), own->extent))
      gaps = either_if_any(gaps, own);
  }
  if (!gaps || !gaps->has_unknowns) return gaps;
  throw InputError(awaited_[0].name.where,
                   "which values are missing in this recursion depends on its own values",
                   "run the recursion whole, and make a copy of it that has missing values");
}

void LaterNames::solve(Definitions& definitions, const graph::Series& series) {
  const auto is_defined = [&](const Awaited& each) { return definitions.contains(each.name.text); };
  if (awaited_.empty() || !std::ranges::all_of(awaited_, is_defined)) return;
  Graph& graph = *gaps_->graph;
  const Node gaps = find_gaps(values_in(definitions, series), series);
  substitute_in(definitions, {{gaps_, gaps ? gaps : graph.constant(0)}});

  std::vector<graph::Equation> equations;
  for (const Node value : values_in(definitions, series))
    equations.push_back({awaited_[equations.size()].unknown, value});
  std::optional<graph::Solution> solution = graph::solve(std::move(equations));
  if (!solution) {
    throw InputError(awaited_[0].name.where,
                     fmt::format("'{}' depends on its own later rows", awaited_[0].name.text),
                     "a recursion can read itself only through lag");
  }
  for (const auto& [unknown, name] : awaited_) {
    const Node defined = definitions.at(name.text).nodes[0];
    if (!defined->has_unknowns) continue;
    const Node value = solution->at(unknown);
    (*solution)[defined] =
        gaps ? select(in_fitted_rows(gaps), graph::missing_value(graph), in_fitted_rows(value))
             : in_fitted_rows(value);
  }
  substitute_in(definitions, *solution);
  awaited_.clear();
}

}  // namespace thetahat::compiler
