// The BFGS method (Nocedal and Wright 2006, section 6.1), from the Hessian at the start. It is for
// objectives whose Hessian is made by differences, and so costs many gradients.
#pragma once
#include "inference/solve/search.hpp"

namespace thetahat::solve {

/// Moves the free coordinates, and gives the number of steps. It stops wherever it has trouble, and
/// leaves the rest to the optimizer. If a rough Hessian is cheap, each long step takes a new one.
std::size_t descend_by_gradients(const Iterate& at, bool is_hessian_cheap);

}  // namespace thetahat::solve
