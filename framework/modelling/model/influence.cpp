#include "modelling/model/influence.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::model {
namespace {

using NodeSet = std::set<Node, graph::ById>;

bool is_row_aggregate(Node node) {
  return node->kind == graph::Kind::row_count ||
         (is_reduction(node->kind) && node->inputs[0]->extent == per_row);
}

bool adds_rows(Node aggregate) {
  return aggregate->kind == graph::Kind::sum || aggregate->kind == graph::Kind::mean ||
         aggregate->kind == graph::Kind::row_count;
}

NodeSet columns_in(NodeSpan roots) {
  NodeSet columns;
  for (const Node node : graph::reachable(roots)) {
    if (node->kind == graph::Kind::column) columns.insert(node);
  }
  return columns;
}

bool is_within(const NodeSet& part, const NodeSet& whole) {
  return std::ranges::includes(whole, part, graph::ById());
}

/// What the model makes of the data.
struct Reading {
  Reading(const ModelStatements& model, const graph::Rows& rows)
      : weights(columns_in(Nodes{rows.total_weight(), rows.sample_size()})) {
    Nodes read, outcomes;
    for (const Observation& observation : model.likelihood) {
      std::ranges::copy(observation.nodes(), std::back_inserter(read));
      std::ranges::copy(observation.outcomes(), std::back_inserter(outcomes));
      for (const distributions::Argument& argument : observation.distribution->arguments()) {
        if (argument.domain == distributions::Domain::flag)
          outcomes.push_back(argument.elements[0]);
      }
    }
    // A loss does not say which of its columns are outcomes.
    covariates = columns_in(read);
    for (const Node column : columns_in(outcomes)) covariates.erase(column);
    covariates.insert(weights.begin(), weights.end());
    if (model.loss) read.push_back(model.loss);
    for (const Node node : graph::reachable(read)) {
      if (is_row_aggregate(node) && !counts_rows(node)) aggregates.insert(node);
    }
  }

  bool counts_rows(Node aggregate) const { return is_within(columns_in({&aggregate, 1}), weights); }
  bool is_of_covariates(Node aggregate) const {
    return is_within(columns_in({&aggregate, 1}), covariates);
  }

  NodeSet weights, covariates;  ///< columns
  NodeSet aggregates;
};

/// Those that `root` reads other than through the aggregates that are `held`, inner ones first.
Nodes aggregates_in(Node root, const NodeSet& held) {
  NodeSet seen, found;
  for (Nodes pending{root}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (!node->reads_rows || held.contains(node) || !seen.insert(node).second) continue;
    if (is_row_aggregate(node)) found.insert(node);
    // The rest of a refined value only corrects its rounding.
    const NodeSpan inputs =
        NodeSpan(node->inputs).first(node->kind == graph::Kind::refined ? 1 : node->inputs.size());
    pending.insert(pending.end(), inputs.begin(), inputs.end());
  }
  return {found.begin(), found.end()};
}

/// Whether a row bears on other rows' terms of a sum, which the influence of its own term leaves
/// out.
bool reads_other_varying_rows(Node root, const Reading& reading, bool fixes_covariates) {
  return root->reads_other_rows &&
         std::ranges::any_of(graph::reachable({&root, 1}), [&](Node node) {
           return node->kind == graph::Kind::across_rows && node->extent == per_row &&
                  !(fixes_covariates && reading.is_of_covariates(node));
         });
}

bool is_step(Node node) {
  if (!node->has_parameters()) return false;
  if (node->is(graph::Operation::select))
    return !node->inputs[1]->has_parameters() && !node->inputs[2]->has_parameters();
  return node->is_logical || node->is(graph::Operation::floor) ||
         node->is(graph::Operation::ceil) || node->is(graph::Operation::round);
}

/// Whether a term jumps as the parameters move. Its derivative is then 0, but its mean's is not.
bool has_steps(Node term) {
  NodeSet seen;
  for (Nodes pending{term}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (!seen.insert(node).second) continue;
    if (node->is_vector() && is_step(node)) return true;
    const NodeSpan sources = derivative_sources(node);
    pending.insert(pending.end(), sources.begin(), sources.end());
  }
  return false;
}

/// Reverse mode over the sums (Griewank and Walther 2008, chapter 3). To take a derivative by a
/// sum, a parameter beyond the model's stands in for it.
class SumDerivatives {
 public:
  SumDerivatives(Nodes sums, const NodeSet& held, std::uint32_t first_stand_in)
      : sums_(std::move(sums)), held_(held), first_(first_stand_in), adjoints_(sums_.size()) {}

  /// None if a term has steps.
  Node influence_on(Node estimand) {
    Graph& graph = *estimand->graph;
    pass_back(with_stand_ins(estimand), graph.constant(1), graph::Kind::constant);
    Nodes parts{graph.constant(0)};
    for (std::size_t k = sums_.size(); k-- > 0;) {
      if (adjoints_[k].empty()) continue;
      const Node sum = sums_[k];
      const Node adjoint = add_all(adjoints_[k]);
      if (sum->kind == graph::Kind::row_count) {
        parts.push_back(adjoint);
        continue;
      }
      const Node term = sum->inputs[0];
      parts.push_back(sum->kind == graph::Kind::sum
                          ? weigh(term, adjoint)
                          : adjoint * (term - sum) / graph.length(per_row));
      const Node standing = with_stand_ins(term);
      if (has_steps(standing)) return {};
      pass_back(standing, adjoint, sum->kind);
    }
    return broadcast(add_all(parts), per_row);
  }

 private:
  Node with_stand_ins(Node root) const {
    return graph::substitute({&root, 1}, [this](Node node) {
      if (held_.contains(node)) return node;
      const auto found = std::ranges::find(sums_, node);
      return found == sums_.end() ? Node()
                                  : node->graph->parameter(first_ + (found - sums_.begin()));
    })[0];
  }

  Node without_stand_ins(Node root) const {
    return graph::substitute({&root, 1}, [this](Node node) {
      const bool stands_in = node->kind == graph::Kind::parameter && node->index >= first_;
      return stands_in ? sums_[node->index - first_] : Node();
    })[0];
  }

  /// To the sums that `standing` reads. It is the term of a `reduction`, if that is one.
  void pass_back(Node standing, Node adjoint, graph::Kind reduction) {
    for (const auto& [parameter, partial] : differentiator_.by_parameter(standing)) {
      if (parameter->index < first_) continue;
      const Node derivative = without_stand_ins(partial);
      adjoints_[parameter->index - first_].push_back(
          adjoint * (is_reduction(reduction) ? reduce(reduction, broadcast(derivative, per_row))
                                             : derivative));
    }
  }

  Nodes sums_;
  const NodeSet& held_;
  std::uint32_t first_;
  std::vector<Nodes> adjoints_;  ///< the terms of dh/dS
  graph::Differentiator differentiator_;
};

}  // namespace

void find_influences(std::vector<Estimand>& estimands, const ModelStatements& model,
                     const graph::Rows& rows, bool fixes_covariates) {
  const Reading reading(model, rows);
  const auto is_fixed = [&](Node aggregate) {
    return fixes_covariates ? reading.is_of_covariates(aggregate) : reading.counts_rows(aggregate);
  };
  for (Estimand& estimand : estimands) {
    if (estimand.is_parameter || estimand.se) continue;
    Nodes aggregates = aggregates_in(estimand.value, reading.aggregates);
    if (std::ranges::all_of(aggregates, is_fixed)) {
      const bool averages = std::ranges::any_of(aggregates, [&](Node aggregate) {
        return adds_rows(aggregate) && !reading.counts_rows(aggregate);
      });
      if (averages) estimand.aggregates = Estimand::Aggregates::fixed;
      continue;
    }
    // If one sum varies then all do, as the two of a ratio must.
    NodeSet held = reading.aggregates;
    for (const Node aggregate : aggregates) {
      if (!adds_rows(aggregate) && is_fixed(aggregate)) held.insert(aggregate);
    }
    aggregates = aggregates_in(estimand.value, held);
    if (std::ranges::all_of(aggregates, adds_rows) && !estimand.value->is_vector() &&
        !reads_other_varying_rows(estimand.value, reading, fixes_covariates)) {
      const auto parameters = static_cast<std::uint32_t>(model.parameters->elements().size());
      estimand.influence =
          SumDerivatives(aggregates, held, parameters).influence_on(estimand.value);
    }
    estimand.aggregates =
        estimand.influence ? Estimand::Aggregates::varying : Estimand::Aggregates::irregular;
  }
}

}  // namespace thetahat::model
