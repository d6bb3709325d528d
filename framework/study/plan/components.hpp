// A method's estimator and optimizer: found, given their options, and checked against the method.
#pragma once

#include "inference/fit/method.hpp"
#include "input/experiment/experiment.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::plan {

/// Sets the estimator, the optimizer and their options. Throws an InputError for a key of the
/// method that they would ignore.
void choose_components(fit::Method& method, const experiment::MethodEntry& entry,
                       compiler::Compiler& compiler);

/// Newton's method, for the profiles in plots: a method's own optimizer may be slow, stop short, or
/// be none.
solve::OptimizerChoice plot_optimizer(const loader::Registry& registry);

/// Throws an InputError if the compiled method is not one that they can fit.
void check_components(const fit::Method& method, const experiment::MethodEntry& entry);

}  // namespace thetahat::plan
