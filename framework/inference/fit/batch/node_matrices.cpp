#include "inference/fit/batch/node_matrices.hpp"

#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {
namespace {

/// a - b c. The graph keeps a product with 0, as its other factor may be infinite.
Node less_product(Node a, Node b, Node c) {
  return b->is_constant(0) || c->is_constant(0) ? a : a - b * c;
}

}  // namespace

Node dot(NodeSpan a, NodeSpan b) {
  Nodes products;
  for (std::size_t i = 0; i < a.size(); ++i) products.push_back(a[i] * b[i]);
  return add_all(products);
}

Nodes times(const NodeMatrix& matrix, NodeSpan vector) {
  Nodes product;
  for (const Nodes& row : matrix) product.push_back(dot(row, vector));
  return product;
}

NodeFactors::NodeFactors(const NodeMatrix& matrix) : lower_(matrix.size()) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    Nodes scaled;  // row i of L D
    for (std::size_t j = 0; j <= i; ++j) {
      Node entry = matrix[i][j];
      for (std::size_t k = 0; k < j; ++k) entry = less_product(entry, scaled[k], lower_[j][k]);
      scaled.push_back(entry);
      if (j < i) lower_[i].push_back(entry * reciprocals_[j]);
    }
    diagonal_.push_back(matrix[i][i]);
    pivots_.push_back(scaled[i]);
    reciprocals_.push_back(1 / scaled[i]);
  }
}

Node NodeFactors::are_pivots_above(double fraction) const {
  Node all;
  for (std::size_t i = 0; i < pivots_.size(); ++i)
    all = both_if_any(all, less(fraction * abs(diagonal_[i]), pivots_[i]));
  return all;
}

Nodes NodeFactors::solve(Nodes b) const {
  for (std::size_t i = 0; i < b.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) b[i] = less_product(b[i], lower_[i][j], b[j]);
  }
  for (std::size_t i = b.size(); i-- > 0;) {
    b[i] = weigh(b[i], reciprocals_[i]);
    for (std::size_t j = i + 1; j < b.size(); ++j) b[i] = less_product(b[i], lower_[j][i], b[j]);
  }
  return b;
}

NodeMatrix NodeFactors::inverse() const {
  const std::size_t n = pivots_.size();
  Graph& graph = *pivots_[0]->graph;
  NodeMatrix inverse(n, Nodes(n));
  for (std::size_t j = 0; j < n; ++j) {
    Nodes unit(n, graph.constant(0));
    unit[j] = graph.constant(1);
    const Nodes column = solve(unit);
    for (std::size_t i = j; i < n; ++i) inverse[i][j] = inverse[j][i] = column[i];
  }
  return inverse;
}

}  // namespace thetahat::fit
