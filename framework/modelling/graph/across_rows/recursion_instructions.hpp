#pragma once

#include "modelling/graph/evaluate/steps.hpp"

namespace thetahat::graph {

/// Runs a recursion of either kind, one row after another.
std::unique_ptr<Instruction> make_recursion_instruction(const InstructionContext& context);

}  // namespace thetahat::graph
