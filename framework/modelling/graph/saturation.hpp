// A curve at a dose of 0, such as 1/(1 + (k/dose)^h) or inv_logit(a + b*log(dose)), is on an
// asymptote: its value and its derivatives are finite, though those of its inner parts are not. The
// chain rule would multiply 0 by infinity there, so such parts are given no derivatives.
#pragma once

#include <functional>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// `roots` with the same values, and with derivatives that are finite on such rows. They stay as
/// they are unless the data have one: `holds_somewhere` says whether a condition of the data alone
/// is true in any row.
Nodes with_saturation(NodeSpan roots, const std::function<bool(Node)>& holds_somewhere);

}  // namespace thetahat::graph
