#pragma once

#include "modelling/graph/evaluate/steps.hpp"

namespace thetahat::graph {

/// For a node of Kind::across_rows. It runs among the scalar steps, on vectors that are held whole.
std::unique_ptr<Instruction> make_across_instruction(const InstructionContext& context);

}  // namespace thetahat::graph
