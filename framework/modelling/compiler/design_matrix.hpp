// The columns of a `linear`, from a list of covariates or from a formula.
#pragma once

#include "modelling/compiler/compiler.hpp"

namespace thetahat::compiler {

struct DesignMatrix {
  Levels labels{.are_coefficients = true};
  Nodes columns;
  graph::Extent extent = scalar;
};

/// From the arguments of `call` after the first.
DesignMatrix compile_design(Compiler& compiler, const language::Expression& call);

}  // namespace thetahat::compiler
