// Aggregates down a column. A row of weight w counts as w rows, and one of weight 0 not at all.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

class Rows {
 public:
  /// Without `weights`, every row counts once.
  Rows(Graph& graph, Node weights) : graph_(&graph), weights_(weights) {}

  Node weights() const { return weights_; }
  Node total_weight() const;

  // A single number stands for a column of copies.
  Node sum(Node column) const;
  Node mean(Node column) const;
  Node least(Node column) const;
  Node greatest(Node column) const;
  /// The value at `place`, from 0, once the rows are sorted.
  Node ranked(Node column, Node place) const;

  /// The mean by one plain sum: quicker, but equal values need not give back exactly their value.
  Node average(Node column) const;

 private:
  Graph* graph_;
  Node weights_;
};

}  // namespace thetahat::graph
