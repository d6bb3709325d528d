// Aggregates down a column. A row of weight w counts as w rows, and one of weight 0 not at all.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

class Rows {
 public:
  /// Without `weights`, every row counts once. `frequencies` say how many rows of the sample each
  /// row stands for. For counts they are the weights themselves.
  Rows(Graph& graph, Node weights, Node frequencies = {})
      : graph_(&graph), weights_(weights), frequencies_(frequencies) {}

  Node weights() const { return weights_; }
  Node total_weight() const;
  /// The sum of the frequencies, or without them the number of rows: `rows` in the user's code.
  Node sample_size() const;
  /// False if only the weights' ratios have a meaning. The functions below take them as they are.
  bool are_weights_counts() const { return !frequencies_ || frequencies_ == weights_; }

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
  Node weights_, frequencies_;
};

}  // namespace thetahat::graph
