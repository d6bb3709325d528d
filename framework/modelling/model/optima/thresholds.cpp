#include "modelling/model/optima/thresholds.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::model {
namespace {

using numerics::Operation;

/// With more parameters in one comparison, as in a + b*x > 0, they cannot be scanned in turn.
constexpr std::size_t most_compared_leaves = 2;

template <class Inputs>
Nodes parts_by(NodeSpan roots, Inputs inputs_of) {
  std::set<Node, graph::ById> reached;
  Nodes pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (!node->has_parameters() || !reached.insert(node).second) continue;
    for (const Node input : inputs_of(node)) pending.push_back(input);
  }
  return {reached.begin(), reached.end()};
}

Nodes leaves_among(Nodes parts) {
  std::erase_if(parts, [](Node part) { return !is_leaf(part->kind); });
  return parts;
}

/// The leaves that the model has derivatives by.
Nodes smooth_leaves(NodeSpan roots) {
  return leaves_among(parts_by(roots, graph::derivative_sources));
}

}  // namespace

Nodes row_expressions(const Model& model) {
  if (model.loss) return {model.loss};
  Nodes all;
  for (const Observation& observation : model.observations)
    std::ranges::copy(observation.nodes(), std::back_inserter(all));
  return all;
}

Nodes parametric_inputs(Node node) {
  Nodes inputs = node->inputs;
  if (is_alias(node->kind)) inputs.resize(1);
  std::erase_if(inputs, [](Node input) { return !input->has_parameters(); });
  return inputs;
}

Nodes parametric_parts(NodeSpan roots) { return parts_by(roots, parametric_inputs); }

std::vector<Threshold> find_thresholds(const Model& model) {
  const Nodes roots = row_expressions(model);
  const Nodes smooth = smooth_leaves(roots);
  std::vector<Threshold> thresholds;
  for (const Node node : parametric_parts(roots)) {
    const bool is_jump = node->is(Operation::less) || node->is(Operation::less_equal);
    const bool is_kink =
        node->is(Operation::abs) || node->is(Operation::min) || node->is(Operation::max);
    if (node->extent != per_row || !(is_jump || is_kink)) continue;
    const Node difference =
        node->is(Operation::abs) ? node->inputs[0] : node->inputs[0] - node->inputs[1];
    const Nodes leaves = leaves_among(parametric_parts({&difference, 1}));
    if (leaves.size() > (is_jump ? most_compared_leaves : 1)) continue;
    for (const Node leaf : leaves) {
      const bool is_smooth = std::ranges::count(smooth, leaf) > 0;
      if (leaf->kind != graph::Kind::linear && (leaves.size() == 1 || !is_smooth))
        thresholds.push_back({leaf, difference, is_jump});
    }
  }
  return thresholds;
}

std::vector<std::uint32_t> find_change_points(const Model& model) {
  Nodes compared;
  for (const Threshold& threshold : find_thresholds(model)) {
    if (threshold.is_jump) compared.push_back(threshold.leaf);
  }
  std::vector<std::uint32_t> found;
  std::ranges::set_difference(graph::parameters_of(compared),
                              graph::parameters_of(smooth_leaves(row_expressions(model))),
                              std::back_inserter(found));
  return found;
}

}  // namespace thetahat::model
