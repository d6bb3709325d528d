// Turns runs of cheap steps into machine code, so that their values stay in registers.
//
// The machine code does the same operations in the same order as the steps, and so gives the same
// bits: fusing a schedule changes only its speed. The code needs AVX2 or AVX-512.
#pragma once

#include "modelling/graph/evaluate/steps.hpp"

namespace thetahat::graph {

/// Puts one instruction in place of each run of fusable steps. Does nothing where no code can be
/// made.
void fuse(Schedule& schedule);

}  // namespace thetahat::graph
