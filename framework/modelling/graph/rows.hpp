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

  /// For a resample or a fold of the rows `original`, which takes whole `clusters`. A group within
  /// one cluster is the same group however often it is drawn.
  void take_as_resample(const Rows& original, Node clusters);
  /// Rows whose aggregates are columns, in which each row has the value of its own group: see
  /// `Across`.
  Rows within(Node groups) const;
  Node groups() const { return groups_; }  ///< or none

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
  /// Adds a column up, or counts the rows if there is none.
  Node total(Node column) const;

  Graph* graph_;
  Node weights_, frequencies_;
  Node groups_;
  Node clusters_, original_weights_, original_frequencies_;
};

}  // namespace thetahat::graph
