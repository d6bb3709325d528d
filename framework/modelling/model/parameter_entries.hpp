// The entries of a method's `parameters`: their shapes, bounds and starts.
#pragma once

#include "input/experiment/experiment.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::model {

/// Comes before the model's statements.
void declare(compiler::Compiler& compiler, const experiment::ParameterEntry& entry);

/// Comes after them, once the parameter's shape and domain are known.
void apply_settings(compiler::Compiler& compiler, const experiment::ParameterEntry& entry);

}  // namespace thetahat::model
