#include "modelling/graph/across_rows/recursion.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::graph {
namespace {

using Counterparts = std::map<Node, Node, ById>;

/// `roots` in another graph. `given` has the copies of the nodes at which the copying stops.
Nodes copied_to(Graph& graph, NodeSpan roots, Counterparts given) {
  for (Nodes pending(roots.begin(), roots.end()); !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (given.emplace(node, Node()).second)
      pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
  for (auto& [node, copy] : given) {
    if (copy) continue;
    Nodes inputs;
    for (const Node input : node->inputs) inputs.push_back(given.at(input));
    copy = node->is_constant() ? graph.constant(node->number)
                               : graph.intern({node->kind, node->operation, scalar, node->index, 0,
                                               std::move(inputs), node->table, node->kernel});
  }
  Nodes copies;
  for (const Node root : roots) copies.push_back(given.at(root));
  return copies;
}

Nodes variables_with(Across kind, const RecursionShape& shape, NodeSpan inputs,
                     std::shared_ptr<const Kernel> step = nullptr) {
  NodeData data{.kind = Kind::across_rows,
                .extent = shape.extent,
                .index = static_cast<std::uint32_t>(kind),
                .inputs = shape.row_numbers,
                .table = {0, shape.variables},
                .kernel = std::move(step)};
  data.inputs.insert(data.inputs.end(), inputs.begin(), inputs.end());
  data.table.insert(data.table.end(), shape.lagged.begin(), shape.lagged.end());
  return variables_of(inputs[0]->graph->intern(std::move(data)));
}

/// A formula's coefficient of each lag, and last its constant term.
using Coefficients = Nodes;

/// Reads formulas as linear functions of the lags.
class LinearForms {
 public:
  LinearForms(NodeSpan formulas, NodeSpan lags) : lags_(lags), zero_(lags[0]->graph->constant(0)) {
    for (const Node node : reachable(formulas)) {
      if (node->has_unknowns) known_[node] = from_inputs(node);
    }
  }

  /// Empty if the node is not linear.
  Coefficients of(Node node) const {
    if (node->has_unknowns) return known_.at(node);
    Coefficients form(lags_.size(), zero_);
    form.push_back(node);
    return form;
  }

 private:
  Coefficients from_inputs(Node node) const {
    if (node->is(Across::unknown)) {
      Coefficients form = of(zero_);
      form[std::ranges::find(lags_, node) - lags_.begin()] = node->graph->constant(1);
      return form;
    }
    const Node a = node->inputs.front(), b = node->inputs.back();
    const bool is_sum =
        node->is(Operation::add) || node->is(Operation::subtract) || node->is(Operation::negate);
    const bool is_scaled =
        (node->is(Operation::multiply) && !(a->has_unknowns && b->has_unknowns)) ||
        (node->is(Operation::divide) && !b->has_unknowns) ||
        ((node->is(Operation::select) || node->is(Operation::weigh)) && !a->has_unknowns);
    if (!is_sum && !is_scaled) return {};
    std::vector<Coefficients> forms;
    for (const Node input : node->inputs) {
      const bool is_option = node->is(Operation::select) && !forms.empty();
      forms.push_back(is_sum || is_option || input->has_unknowns
                          ? of(input)
                          : Coefficients(lags_.size() + 1, input));
      if (forms.back().empty()) return {};
    }
    Coefficients result;
    for (std::size_t l = 0; l <= lags_.size(); ++l) {
      Nodes operands;
      bool is_zero = true;
      for (std::size_t k = 0; k < forms.size(); ++k) {
        operands.push_back(forms[k][l]);
        const bool is_term =
            is_sum || node->inputs[k]->has_unknowns || (k > 0 && forms.size() == 3);
        is_zero = is_zero && (!is_term || operands.back() == zero_);
      }
      result.push_back(is_zero ? zero_ : apply(node->operation, NodeSpan(operands)));
    }
    return result;
  }

  NodeSpan lags_;
  Node zero_;
  std::map<Node, Coefficients, ById> known_;
};

/// The inputs of a linear recursion; none if a formula is not linear.
Nodes linear_inputs_of(NodeSpan formulas, NodeSpan lags) {
  const LinearForms forms(formulas, lags);
  Nodes constants, coefficients;
  for (const Node formula : formulas) {
    const Coefficients form = forms.of(formula);
    if (form.empty()) return {};
    constants.push_back(form.back());
    coefficients.insert(coefficients.end(), form.begin(), form.end() - 1);
  }
  constants.insert(constants.end(), coefficients.begin(), coefficients.end());
  return constants;
}

Nodes lags_of(const RecursionShape& shape, NodeSpan variables) {
  Nodes lags;
  for (std::size_t l = 0; l < shape.lags(); ++l)
    lags.push_back(take(variables[shape.lagged[l]], shape.row_numbers[l]));
  return lags;
}

const RecursionStep& step_of(Node recursion) {
  return static_cast<const RecursionStep&>(*recursion->kernel);
}

/// Nodes of the recursion's step, as columns of the recursion's own graph.
Nodes in_each_row(NodeSpan nodes, Node recursion, NodeSpan lags) {
  Counterparts given;
  for (const Node node : reachable(nodes)) {
    if (node->kind != Kind::parameter) continue;
    given[node] = node->index < lags.size() ? lags[node->index] : recursion->inputs[node->index];
  }
  return copied_to(*recursion->graph, nodes, std::move(given));
}

}  // namespace

RecursionShape RecursionShape::of(Node recursion) {
  const auto& table = recursion->table;
  const NodeSpan row_numbers = NodeSpan(recursion->inputs).first(table.size() - 2);
  return {recursion->extent,
          table[1],
          {table.begin() + 2, table.end()},
          {row_numbers.begin(), row_numbers.end()}};
}

RecursionStep::RecursionStep(NodeSpan formulas, NodeSpan lags, Nodes& inputs) {
  Counterparts given;
  const auto add_parameter = [&](Node node) {
    given.emplace(node, graph_.parameter(given.size()));
  };
  const auto add_input = [&](Node node) {
    if (node->has_unknowns || given.contains(node)) return;
    add_parameter(node);
    inputs.push_back(node);
  };
  std::ranges::for_each(lags, add_parameter);
  std::ranges::for_each(formulas, add_input);
  for (const Node node : reachable(formulas)) {
    if (!node->has_unknowns) continue;
    std::ranges::for_each(node->inputs, add_input);
    is_random_ = is_random_ || (node->kernel && node->kernel->is_random());
  }
  formulas_ = copied_to(graph_, formulas, given);
  if (is_random_) return;
  Differentiator differentiator;
  derivatives_.assign(formulas.size() * given.size(), graph_.constant(0));
  for (std::size_t j = 0; j < formulas.size(); ++j) {
    for (const auto& [parameter, value] : differentiator.of(formulas_[j]))
      derivatives_[j * given.size() + parameter->index] = value;
  }
}

void RecursionStep::evaluate(const th_batch& /*batch*/) const {
  throw std::logic_error("a recursion is evaluated by its own instruction");
}

Nodes make_recursion(const RecursionShape& shape, NodeSpan formulas, NodeSpan lags,
                     bool may_be_linear) {
  Nodes inputs = may_be_linear ? linear_inputs_of(formulas, lags) : Nodes();
  if (!inputs.empty()) return variables_with(Across::linear_recursion, shape, inputs);
  auto step = std::make_shared<const RecursionStep>(formulas, lags, inputs);
  if (inputs.empty()) inputs.push_back(lags[0]->graph->constant(0));
  return variables_with(Across::recursion, shape, inputs, std::move(step));
}

Nodes variables_of(Node recursion) {
  Nodes variables;
  NodeData data = *recursion;
  for (data.table[0] = 0; data.table[0] < data.table[1]; ++data.table[0])
    variables.push_back(recursion->graph->intern(data));
  return variables;
}

Nodes formulas_of(Node recursion, NodeSpan variables) {
  const RecursionShape shape = RecursionShape::of(recursion);
  const Nodes lags = lags_of(shape, variables);
  if (recursion->is(Across::recursion))
    return in_each_row(step_of(recursion).formulas(), recursion, lags);
  const NodeSpan terms = NodeSpan(recursion->inputs).subspan(shape.lags());
  Nodes formulas(terms.begin(), terms.begin() + shape.variables);
  for (std::size_t k = 0; k < shape.variables * lags.size(); ++k) {
    Node& formula = formulas[k / lags.size()];
    formula = formula + weigh(terms[shape.variables + k], lags[k % lags.size()]);
  }
  return formulas;
}

Node derivative_of_recursion(Node recursion, NodeSpan inner) {
  const RecursionShape shape = RecursionShape::of(recursion);
  const Nodes lags = lags_of(shape, variables_of(recursion));
  const std::size_t count = lags.size();
  Nodes terms(shape.variables, recursion->graph->constant(0));
  const auto add = [&](std::size_t j, std::size_t input, Node outer) {
    if (inner[input]) terms[j] = terms[j] + absorb(outer, inner[input]);
  };
  if (recursion->is(Across::linear_recursion)) {
    for (std::size_t j = 0; j < shape.variables; ++j)
      add(j, count + j, recursion->graph->constant(1));
    for (std::size_t k = 0; k < shape.variables * count; ++k) {
      add(k / count, count + shape.variables + k, lags[k % count]);
      terms.push_back(recursion->inputs[count + shape.variables + k]);
    }
  } else {
    const Nodes outers = in_each_row(step_of(recursion).derivatives(), recursion, lags);
    const std::size_t width = outers.size() / shape.variables;
    for (std::size_t k = 0; k < outers.size(); ++k)
      k % width < count ? terms.push_back(outers[k]) : add(k / width, k % width, outers[k]);
  }
  return variables_with(Across::linear_recursion, shape, terms)[recursion->table[0]];
}

}  // namespace thetahat::graph
