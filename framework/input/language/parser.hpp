#pragma once

#include "base/errors/location.hpp"
#include "input/language/syntax.hpp"

namespace thetahat::language {

// Each throws an InputError that points at the mistake.

Expression parse_expression(const errors::Snippet& code);
Statements parse_statements(const errors::Snippet& code);

/// An entry in a list of parameters: `m`, or `m[y, 20]` with its shape.
Target parse_target(const errors::Snippet& code);

}  // namespace thetahat::language
