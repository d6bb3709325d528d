// A loss written by cases, such as if(r > 0, tau*r, (tau - 1)*r), has a corner where the cases
// meet, and a search finds its way along corners only if they are written as min and max.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::model {

/// The same function, with each choice between A(u) and B(u), by whether u is above some k, as
/// A(max(u, k)) + B(min(u, k)) less a constant.
Node with_explicit_corners(Node function);

}  // namespace thetahat::model
