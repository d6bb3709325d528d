// The entries of a method's `parameters`: their shapes, bounds and starts.
#pragma once

#include "input/experiment/experiment.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::model {

/// Declares a parameter with its shape. To be called before the model's statements are compiled.
void declare(compiler::Compiler& compiler, const experiment::ParameterEntry& entry);

/// Sets a parameter's bounds and start. To be called after the statements, once its shape and
/// domain are known.
void apply_settings(compiler::Compiler& compiler, const experiment::ParameterEntry& entry);

}  // namespace thetahat::model
