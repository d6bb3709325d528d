#include "study/plan/stages/readable.hpp"

#include <algorithm>

#include "modelling/model/influence.hpp"
#include "study/plan/replacements.hpp"

namespace thetahat::plan {

std::vector<std::size_t> results_in(NodeSpan nodes, std::size_t slots) {
  std::vector<std::size_t> places;
  for (const Node node : graph::reachable(nodes)) {
    if (node->kind == graph::Kind::drawn && node->index >= slots)
      places.push_back(node->index - slots);
  }
  return places;
}

bool is_of_fitted_rows(Node node, std::size_t slots) {
  return node->kind == graph::Kind::row_count ||
         (is_reduction(node->kind) && node->inputs[0]->extent == per_row) ||
         (node->kind == graph::Kind::drawn && node->index >= slots);
}

void add_definitions(Form& form, const model::ModelStatements& statements,
                     const std::vector<model::Estimand>& estimands) {
  form.definitions = statements.compiler.definitions();
  for (const auto& [name, value] : statements.parameters->groups())
    form.parameters[name.text] = value;
  form.parameter_places.resize(statements.parameters->elements().size());
  for (std::size_t i = estimands.size(); i-- > 0;) {
    if (estimands[i].is_parameter && estimands[i].value->has_parameters())
      form.parameter_places[estimands[i].value->index] = i;
  }
}

void add_linearised(Form& form, const fit::Method& method, const model::ModelStatements& statements,
                    const std::vector<model::Estimand>& estimands, std::size_t slots) {
  if (!has_influences(method)) return;
  Nodes defined;
  for (const auto& [name, value] : form.definitions) {
    std::ranges::copy(value.nodes, std::back_inserter(defined));
    for (const auto& distribution : value.distributions)
      std::ranges::copy(distribution->operands(), std::back_inserter(defined));
  }
  std::vector<model::Estimand> all;
  for (const Node node : graph::reachable(defined)) {
    if (is_of_fitted_rows(node, slots)) all.push_back({.value = node});
  }
  for (const model::Estimand& estimand : estimands) {
    if (!estimand.value->is_vector()) all.push_back({.value = estimand.value});
  }
  const auto [weights, frequencies] = method.of_data();
  find_influences(all, statements, {statements.compiler.graph(), weights, frequencies}, false);
  const std::vector<model::Estimand> working =
      rewritten(all, [&](NodeSpan nodes) { return method.model.centring.to_working(nodes); });
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::vector<std::size_t> read = results_in({&working[i].value, 1}, slots);
    if (all[i].aggregates == model::Estimand::Aggregates::irregular ||
        !std::ranges::all_of(read,
                             [&](std::size_t k) { return form.results[k].linearised.has_value(); }))
      continue;
    (form.linearised[all[i].value] = working[i]).reads_results = !read.empty();
  }
}

}  // namespace thetahat::plan
