#include "modelling/model/label_switches.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include "modelling/distributions/modified.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::model {
namespace {

using Indices = std::vector<std::uint32_t>;

/// The mean before any truncation or censoring, or nothing if it has no formula.
Nodes centre_of(const distributions::Distribution& distribution) {
  if (const auto* modified = dynamic_cast<const distributions::Modified*>(&distribution)) {
    return centre_of(modified->inner());
  }
  const auto* mixture = dynamic_cast<const distributions::Mixture*>(&distribution);
  if (mixture == nullptr) return distribution.mean();
  const Nodes shares = mixture->shares();
  Nodes terms;
  for (const distributions::DistributionPointer& component : mixture->parts()) {
    const Nodes own = centre_of(*component);
    if (own.empty()) return {};
    terms.push_back(shares[terms.size()] * own[0]);
  }
  return {add_all(terms)};
}

/// Components are ordered by their means, averaged over the rows. Where the means are equal or do
/// not exist, the arguments decide.
Node is_after(const distributions::Distribution& a, const distributions::Distribution& b,
              const graph::Rows& rows) {
  const auto keys = [&](const distributions::Distribution& component) {
    Nodes all = centre_of(component);
    for (const Node operand : component.operands()) all.push_back(operand);
    for (Node& key : all) key = rows.average(key);
    return all;
  };
  const Nodes first = keys(a);
  const Nodes second = keys(b);
  Node after = a.graph().constant(0);
  for (std::size_t k = first.size(); k-- > 0;) {
    after = either(less(second[k], first[k]), both(negation(less(first[k], second[k])), after));
  }
  return after;
}

/// The part that `marked` plays among a component's `own` parameters: the operands, with one
/// placeholder for `marked` and another for the other own parameters. Equal nodes are one node, so
/// equal parts give equal lists.
Nodes role_of(std::uint32_t marked, const Indices& own, const Nodes& operands) {
  return graph::substitute(operands, [&](Node node) {
    const bool is_own =
        node->kind == graph::Kind::parameter && std::ranges::binary_search(own, node->index);
    return is_own ? node->graph->drawn(UINT32_MAX - (node->index == marked ? 1 : 0)) : Node();
  });
}

/// Finds the parameters' values that would exchange two components. The values are only a proposal,
/// as a prior or another statement may tell the components apart: the search checks the objective.
class Renaming {
 public:
  Renaming(Graph& graph, const std::vector<compiler::Parameter>& parameters)
      : parameters_(parameters) {
    for (std::uint32_t i = 0; i < parameters.size(); ++i) values_.push_back(graph.parameter(i));
  }

  const Nodes& values() const { return values_; }

  /// Pairs the parameters that only one of the lists has. Gives whether all have a partner.
  bool exchange(const Nodes& a, const Nodes& b) {
    const Indices of_a = parameters_only_in(a, b);
    const Indices of_b = parameters_only_in(b, a);
    if (of_a.empty() || of_a.size() != of_b.size()) return false;
    std::vector<Nodes> roles;
    for (const std::uint32_t j : of_b) roles.push_back(role_of(j, of_b, b));
    for (const std::uint32_t i : of_a) {
      const auto partner = std::ranges::find(roles, role_of(i, of_a, a));
      if (partner == roles.end()) return false;
      const std::uint32_t j = of_b[partner - roles.begin()];
      const graph::Bounds ours = parameters_[i].bounds;
      if (!ours.within(parameters_[j].bounds) || !parameters_[j].bounds.within(ours)) return false;
      std::swap(values_[i], values_[j]);
      partner->clear();
    }
    return true;
  }

  /// Turns the share of the first of two components into the share of the second: 1 - w, or
  /// inv_logit(-t).
  void complement(Node share) {
    const bool is_logit = share->kind == graph::Kind::inv_logit;
    for (const std::uint32_t i : graph::parameters_of({&share, 1})) {
      values_[i] = is_logit ? -values_[i] : 1 - values_[i];
    }
  }

 private:
  const std::vector<compiler::Parameter>& parameters_;
  Nodes values_;
};

std::optional<Nodes> switched_values(const distributions::Mixture& mixture, std::size_t j,
                                     std::size_t k,
                                     const std::vector<compiler::Parameter>& parameters) {
  const std::vector<distributions::DistributionPointer> components = mixture.parts();
  Renaming renaming(mixture.graph(), parameters);
  if (components[j]->name() != components[k]->name() ||
      !renaming.exchange(components[j]->operands(), components[k]->operands())) {
    return std::nullopt;
  }
  const Nodes& weights = mixture.weights();
  if (weights.size() == 1 || !renaming.exchange({weights[j]}, {weights[k]})) {
    if (components.size() == 2) renaming.complement(weights[0]);
  }
  return renaming.values();
}

}  // namespace

Indices parameters_only_in(NodeSpan nodes, NodeSpan others) {
  Indices own;
  std::ranges::set_difference(graph::parameters_of(nodes), graph::parameters_of(others),
                              std::back_inserter(own));
  return own;
}

std::vector<LabelSwitch> label_switches_in(const distributions::Mixture& mixture,
                                           const ModelStatements& model, const Centring& centring,
                                           const graph::Rows& rows) {
  const std::vector<distributions::DistributionPointer> components = mixture.parts();
  std::vector<LabelSwitch> switches;
  for (std::size_t j = 0; j < components.size(); ++j) {
    for (std::size_t k = j + 1; k < components.size(); ++k) {
      const auto values = switched_values(mixture, j, k, model.parameters->elements());
      if (!values) continue;
      const Node after = is_after(*components[j], *components[k], rows);
      switches.push_back({centring.to_working({&after, 1})[0],
                          centring.working_values(centring.to_working(*values)), components[j]});
    }
  }
  return switches;
}

}  // namespace thetahat::model
