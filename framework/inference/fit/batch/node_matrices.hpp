// Small symmetric matrices whose entries are nodes, so that a batch can factor them as arithmetic.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::fit {

/// Rows of equal length.
using NodeMatrix = std::vector<Nodes>;

/// The vectors must not be empty.
Node dot(NodeSpan a, NodeSpan b);
Nodes times(const NodeMatrix& matrix, NodeSpan vector);

/// A = L D L', for a unit lower triangle L.
class NodeFactors {
 public:
  explicit NodeFactors(const NodeMatrix& matrix);

  /// Whether each pivot is at least this fraction of its diagonal entry, which is positive.
  Node are_pivots_above(double fraction) const;
  /// A^-1 b.
  Nodes solve(Nodes b) const;
  NodeMatrix inverse() const;

 private:
  NodeMatrix lower_;  ///< L, without its diagonal
  Nodes diagonal_, pivots_, reciprocals_;
};

}  // namespace thetahat::fit
