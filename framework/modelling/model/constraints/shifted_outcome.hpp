// An outcome that is data less a function of the parameters, as in `hours - threshold`. Its
// Jacobian is 1, so it is scored as those data under the shifted distribution.
#pragma once

#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// Throws an InputError unless `outcome` is free of parameters, or is such a difference.
void require_data_or_shift(Node outcome, const Name& name);

/// The same observation with outcomes that are free of parameters. `definitions` are the model's
/// statements, and `name` is its target.
Observation with_shift_in_distribution(Observation observation, compiler::Compiler& compiler,
                                       const language::Statements& definitions, const Name& name);

}  // namespace thetahat::model
