// Turns runs of cheap steps into machine code, so that their values stay in registers.
//
// That code does the same operations in the same order as the steps, and so gives the same bits:
// when a schedule is fused, or whether it ever is, changes only its speed. It needs AVX-512.
#pragma once

#include "modelling/graph/evaluate/steps.hpp"

namespace thetahat::graph {

/// Those that are an instruction or two.
constexpr bool can_fuse(numerics::Operation operation) {
  using enum numerics::Operation;
  return operation <= logical_not || operation == sqrt || operation == abs ||
         (operation >= floor && operation <= round) || (operation >= add && operation != power);
}

/// Puts one instruction in place of each run. It does nothing where no code can be made.
void fuse(Schedule& schedule);

}  // namespace thetahat::graph
