// From a method's fitted rows (`per_row`) to all the rows of its data (`all_rows`), and back.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// A column of all rows, in the fitted ones. Any other node stays as it is.
Node in_fitted_rows(Node x);

/// Of all rows, true in the fitted ones.
Node is_fitted_row(Graph& graph);
/// Of all rows: `x` in the fitted ones, and `otherwise` in the rest.
Node spread(Node x, Node otherwise);

/// Columns of the fitted rows, in all rows. Aggregates keep their values, and a rank or a running
/// sum is missing in the rows that are not fitted.
Nodes in_all_rows(NodeSpan roots);
inline Node in_all_rows(Node x) { return in_all_rows({&x, 1})[0]; }

/// What `x` would be if all rows were fitted.
Node as_if_all_were_fitted(Node x);

}  // namespace thetahat::graph
