// A loss written by cases, such as if(r > 0, tau*r, (tau - 1)*r), has a kink where the cases
// meet, and a search finds its way along kinks only if they are written as min and max.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::model {

/// `function`, with each choice between A(u) and B(u), by whether u is above some k, rewritten as
/// A(max(u, k)) + B(min(u, k)) less a constant.
Node with_explicit_kinks(Node function);

}  // namespace thetahat::model
