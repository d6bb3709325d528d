#include "modelling/graph/rows.hpp"

#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {

Node Rows::total_weight() const {
  return weights_ ? reduce(Kind::sum, weights_) : graph_->length(per_row);
}

Node Rows::sample_size() const {
  return frequencies_ ? reduce(Kind::sum, frequencies_) : graph_->length(per_row);
}

Node Rows::sum(Node column) const {
  if (!column->is_vector()) return column * total_weight();
  return reduce(Kind::sum, weights_ ? weigh(weights_, column) : column);
}

Node Rows::mean(Node column) const {
  if (!column->is_vector()) return column;
  if (!weights_) return reduce(Kind::mean, column);
  const Node rough = average(column);
  return refined(rough, select(is_finite(rough), rough + average(column - rough), rough));
}

Node Rows::average(Node column) const {
  return column->is_vector() ? sum(column) / total_weight() : column;
}

Node Rows::least(Node column) const {
  if (!column->is_vector()) return column;
  return reduce(Kind::least, weights_ ? select(weights_, column, infinity) : column);
}

Node Rows::greatest(Node column) const {
  if (!column->is_vector()) return column;
  return reduce(Kind::greatest, weights_ ? select(weights_, column, -infinity) : column);
}

Node Rows::ranked(Node column, Node place) const {
  NodeData node{.kind = Kind::ranked, .inputs = {broadcast(column, per_row), place}};
  if (weights_) node.inputs.push_back(weights_);
  return graph_->intern(std::move(node));
}

}  // namespace thetahat::graph
