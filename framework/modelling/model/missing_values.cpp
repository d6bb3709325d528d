#include "modelling/model/missing_values.hpp"

#include "base/numerics/special.hpp"
#include "modelling/distributions/incomplete.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/rows.hpp"

namespace thetahat::model {
namespace {

/// The nodes with a median in place of each missing value of the data. It plays no part in the
/// likelihood, but starts, centring and the checks of arguments read every row.
Nodes with_gaps_filled(NodeSpan nodes, const graph::MayMiss& may_miss) {
  return graph::substitute(nodes, [&](Node node) {
    if (node->extent == graph::all_rows) return node;
    if (node->has_parameters()) return Node();
    const Node is_missing = graph::where_missing({&node, 1}, may_miss);
    if (!is_missing) return node;
    const graph::Rows present(*node->graph, broadcast(negation(is_missing), per_row));
    const Node count = present.total_weight();
    const Node median =
        present.ranked(select(is_missing, 0, node), floor(larger(count - 1, 0) / 2));
    return select(is_missing, select(count, median, 1), node);
  });
}

}  // namespace

std::vector<Observation> passing_over_missing(std::vector<Observation> likelihood,
                                              const graph::MayMiss& may_miss) {
  for (Observation& observation : likelihood) {
    if (!graph::where_missing(observation.nodes(), may_miss)) continue;
    const distributions::Distribution& whole = *observation.distribution;
    Nodes present;
    for (const Node outcome : observation.outcomes()) {
      Nodes needed = whole.operands();
      needed.push_back(outcome);
      const Node is_missing = graph::where_missing(needed, may_miss);
      present.push_back(is_missing ? negation(is_missing) : whole.graph().constant(1));
    }
    const Nodes outcomes = with_gaps_filled(observation.outcomes(), may_miss);
    observation.outcome = outcomes[0];
    observation.further_outcomes.assign(outcomes.begin() + 1, outcomes.end());
    observation.distribution = make_incomplete(
        whole.with_operands(whole.graph(), with_gaps_filled(whole.operands(), may_miss)), present);
  }
  return likelihood;
}

Nodes with_missing_shown(NodeSpan nodes, const graph::MayMiss& may_miss) {
  Nodes shown;
  for (const Node node : nodes) {
    const Node is_missing = graph::where_missing({&node, 1}, may_miss);
    shown.push_back(is_missing ? select(is_missing, not_a_number, node) : node);
  }
  return shown;
}

}  // namespace thetahat::model
