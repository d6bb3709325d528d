#include "modelling/graph/rows.hpp"

#include "base/numerics/special.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {

void Rows::take_as_resample(const Rows& original, Node clusters) {
  clusters_ = clusters;
  original_weights_ = original.weights_;
  original_frequencies_ = original.frequencies_;
}

/// A group without any weight is given some, so that its rows have finite values to weigh by 0.
Rows Rows::within(Node groups) const {
  Rows rows = *this;
  rows.groups_ = groups;
  const auto of_group = [&](Node own, Node original) {
    if (!own) return own;
    if (clusters_)
      own = select(is_constant_within(clusters_, groups), original ? original : graph_->constant(1),
                   own);
    return select(less(0, rows.total(own)), own, 1);
  };
  rows.weights_ = of_group(weights_, original_weights_);
  rows.frequencies_ =
      frequencies_ == weights_ ? rows.weights_ : of_group(frequencies_, original_frequencies_);
  return rows;
}

Node Rows::total(Node column) const {
  if (groups_) return within_groups(Across::sum, column ? column : graph_->constant(1), groups_);
  return column ? reduce(Kind::sum, column) : graph_->length(per_row);
}

Node Rows::total_weight() const { return total(weights_); }

Node Rows::sample_size() const { return total(frequencies_); }

Node Rows::sum(Node column) const {
  if (!column->is_vector()) return column * total_weight();
  return total(weights_ ? weigh(weights_, column) : column);
}

Node Rows::mean(Node column) const {
  if (!column->is_vector()) return column;
  if (!weights_ && !groups_) return reduce(Kind::mean, column);
  const Node rough = average(column);
  return refined(rough, select(is_finite(rough), rough + average(column - rough), rough));
}

Node Rows::average(Node column) const {
  return column->is_vector() ? sum(column) / total_weight() : column;
}

Node Rows::least(Node column) const {
  if (!column->is_vector()) return column;
  if (groups_) return -greatest(-column);
  return reduce(Kind::least, weights_ ? select(weights_, column, infinity) : column);
}

Node Rows::greatest(Node column) const {
  if (!column->is_vector()) return column;
  const Node counted = weights_ ? select(weights_, column, -infinity) : column;
  return groups_ ? within_groups(Across::greatest, counted, groups_)
                 : reduce(Kind::greatest, counted);
}

Node Rows::ranked(Node column, Node place) const {
  if (groups_)
    return across(Across::ranked, per_row,
                  {column, groups_, place, weights_ ? weights_ : graph_->constant(1)});
  NodeData node{.kind = Kind::ranked, .inputs = {broadcast(column, per_row), place}};
  if (weights_) node.inputs.push_back(weights_);
  return graph_->intern(std::move(node));
}

}  // namespace thetahat::graph
