#include "modelling/graph/across_rows/all_rows.hpp"

#include <map>

#include "base/numerics/special.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"

namespace thetahat::graph {
namespace {

Node row_numbers(Graph& graph, Across which) {
  return graph.intern({.kind = Kind::across_rows,
                       .extent = which == Across::origin ? per_row : all_rows,
                       .index = static_cast<std::uint32_t>(which)});
}

class RowWidener {
 public:
  Node widened(Node x) {
    return substitute({&x, 1}, [this](Node node) {
      if (node->extent != per_row) return node;
      const auto [known, is_new] = done_.try_emplace(node);
      if (is_new) known->second = substitute_for(node);
      return known->second;
    })[0];
  }

 private:
  /// None for a function of one row.
  Node substitute_for(Node node) {
    Graph& graph = *node->graph;
    if (node->kind == Kind::column) {
      NodeData column = *node;
      column.extent = all_rows;
      return graph.intern(std::move(column));
    }
    if (node->is(Operation::copy)) return broadcast(node->inputs[0], all_rows);
    if (node->is(Across::take) && node->inputs[1]->is(Across::origin)) return node->inputs[0];
    if (node->is(Across::group))
      return across(Across::group, all_rows, {widened(node->inputs[0]), widened(node->inputs[1])});
    if (is_group_aggregate(node)) {
      return within_groups(Across::greatest, spread(node, graph.constant(-infinity)),
                           widened(node->inputs[1]));
    }
    const bool is_of_fitted_rows = node->kind == Kind::across_rows || node->kind == Kind::counter;
    return is_of_fitted_rows ? spread(node, missing_value(graph)) : Node();
  }

  std::map<Node, Node, ById> done_;
};

}  // namespace

Node in_fitted_rows(Node x) {
  return x->extent == all_rows ? take(x, row_numbers(*x->graph, Across::origin)) : x;
}

Node is_fitted_row(Graph& graph) { return less(0, row_numbers(graph, Across::place)); }

Node spread(Node x, Node otherwise) {
  Graph& graph = *x->graph;
  return select(is_fitted_row(graph),
                take(broadcast(x, per_row), row_numbers(graph, Across::place)), otherwise);
}

Nodes in_all_rows(NodeSpan roots) {
  RowWidener widener;
  Nodes widened;
  for (const Node root : roots) widened.push_back(widener.widened(root));
  return widened;
}

Node as_if_all_were_fitted(Node x) {
  Graph& graph = *x->graph;
  std::map<Node, Node, ById> copies;
  for (const Node node : reachable({&x, 1})) {
    NodeData data = *node;
    if (data.extent == per_row) data.extent = all_rows;
    for (Node& input : data.inputs) input = copies.at(input);
    const bool is_number = node->is(Across::origin) || node->is(Across::place);
    copies[node] = is_number                       ? graph.counter(all_rows) + 1
                   : node->kind == Kind::row_count ? graph.length(all_rows)
                                                   : graph.intern(std::move(data));
  }
  return copies.at(x);
}

}  // namespace thetahat::graph
