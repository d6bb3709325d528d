#pragma once

#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// A starting value for each parameter, as a node of the data, inside its bounds.
///
/// A family estimates its own arguments roughly, and each argument's expression is then solved
/// backwards for its parameters: a rate of exp(a + b*x) starts at a = log(rate) and b = 0. So
/// starts follow the data's units. For a mixture, each `attempt` gives another start.
Nodes start_values(const ModelStatements& model, const graph::Rows& rows, std::size_t attempt = 0);

/// As `start_values`, but ignoring any start that the user has given.
Nodes own_start_values(const ModelStatements& model, const graph::Rows& rows);

}  // namespace thetahat::model
