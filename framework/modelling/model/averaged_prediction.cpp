#include "modelling/model/averaged_prediction.hpp"

#include <algorithm>

#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::model {
namespace {

using distributions::Domain;

bool is_positive(Domain domain) {
  return domain == Domain::positive || domain == Domain::nonnegative ||
         domain == Domain::positive_vector || domain == Domain::simplex;
}

}  // namespace

Nodes unconstrained_operands(const distributions::Distribution& distribution) {
  Nodes operands;
  for (const distributions::Argument& argument : distribution.arguments()) {
    for (const Node x : argument.elements) {
      operands.push_back(!x->has_parameters()                     ? x
                         : argument.domain == Domain::probability ? logit(x)
                         : is_positive(argument.domain)           ? log(x)
                                                                  : x);
    }
  }
  return operands;
}

std::shared_ptr<const Prediction> averaged_prediction(
    const distributions::Distribution& distribution) {
  Graph& graph = distribution.graph();
  std::uint32_t next_slot = distribution.operands().size();
  std::uint32_t dimension = 0;
  Nodes operands;
  for (const distributions::Argument& argument : distribution.arguments()) {
    const std::size_t first = operands.size();
    for (const Node x : argument.elements) {
      Node value = x->is_constant() ? x : graph.column(operands.size());
      if (x->has_parameters()) {
        ++dimension;
        for (std::uint32_t k = 0; k < dimension; ++k)
          value = value + graph.column(next_slot++) * graph.parameter(k);
        if (argument.domain == Domain::probability) value = inv_logit(value);
        if (is_positive(argument.domain)) value = exp(value);
      }
      operands.push_back(value);
    }
    if (argument.domain != Domain::simplex) continue;
    const Node total = add_all(NodeSpan(operands).subspan(first));
    for (Node& share : std::span(operands).subspan(first)) share = share / total;
  }
  if (dimension == 0) return nullptr;

  Prediction averaged{.first_slot = next_slot, .is_count = distribution.is_discrete()};
  const auto given = distribution.with_operands(graph, operands);
  const Node at = graph.column(averaged.slot_of(Prediction::Extra::at));
  averaged.quantile = broadcast(checked(*given, quantile(*given, at)), per_row);
  averaged.cdf = broadcast(checked(*given, exp(log_cdf(*given, at))), per_row);
  averaged.log_density = broadcast(checked(*given, log_density(*given, at)), per_row);
  averaged.density = exp(averaged.log_density);
  return std::make_shared<const Prediction>(std::move(averaged));
}

}  // namespace thetahat::model
