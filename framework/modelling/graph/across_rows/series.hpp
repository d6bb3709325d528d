// The rows in their order, as `lag` sees them. A row that misses a value is a *gap* in that value.
#pragma once

#include "modelling/graph/missing.hpp"

namespace thetahat::graph {

class Series {
 public:
  /// `is_present` is true in the rows that are in a series. It is of `all_rows` where only some of
  /// those are fitted, and else `per_row`.
  Series(Node is_present, MayMiss may_miss)
      : is_present_(is_present), may_miss_(std::move(may_miss)) {}

  Extent extent() const { return is_present_->extent; }
  /// A node of the fitted rows, as a column of that extent.
  Node widened(Node x) const;
  /// For such columns; none if they have no gap.
  Node gaps_in(NodeSpan columns) const;

  /// `x`, `steps` rows earlier among those that have equal `keys`. Without `first`, which may be
  /// none, it is missing where that row is a gap or does not exist. With `first`, the series starts
  /// again after each gap, and after each row in which `further_gaps` holds.
  Node lag(Node x, std::size_t steps, Node first, NodeSpan keys, Node further_gaps = {}) const;

  /// Each fitted row's place in the series, from 0.
  Node position() const;

 private:
  Node in_rows(Node x, Node row_numbers) const;

  Node is_present_;
  MayMiss may_miss_;
};

/// The groups, as columns of the fitted rows, within which `roots` depend on the rows' order.
Nodes ordered_groups(NodeSpan roots);

}  // namespace thetahat::graph
