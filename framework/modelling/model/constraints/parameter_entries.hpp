// The entries of a method's `parameters`: their shapes, bounds and starts.
#pragma once

#include "input/experiment/experiment.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::model {

/// Declares a parameter with its shape. To be called before the model's statements are compiled.
void declare(compiler::Compiler& compiler, const experiment::ParameterEntry& entry);

/// Sets the parameters' bounds and starts. To be called after the statements, once their shapes and
/// domains are known. An element's start overrules its array's.
void apply_settings(compiler::Compiler& compiler,
                    const std::vector<experiment::ParameterEntry>& entries);

/// Whether `node` reads parameters and constants, and nothing else: what a dependent bound must be.
bool is_of_parameters_alone(Node node);

}  // namespace thetahat::model
