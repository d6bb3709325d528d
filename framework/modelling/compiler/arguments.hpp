// The arguments of families and combinators: their shapes, and their domains.
#pragma once

#include <optional>

#include "modelling/compiler/compiler.hpp"

namespace thetahat::compiler {

/// An argument, with the shape of the array of distributions that it calls for.
struct GivenArgument {
  Nodes nodes;
  Shape shape;
  std::size_t length = 0;  ///< of a vector, or of the side of a matrix
  LevelsPointer levels;    ///< of a vector's elements, or null

  /// The argument's elements for distribution `i` of the array.
  Nodes elements(std::size_t i) const;
};

GivenArgument compile_argument(Compiler& compiler, const language::Expression& given);

/// Compiles a vector, or for a covariance the triangle of a matrix. If the `axis` is known, a
/// parameter that is passed straight takes that axis, and a single known number stands for a vector
/// of copies.
GivenArgument compile_array_argument(Compiler& compiler, const language::Expression& given,
                                     distributions::Domain domain, const std::optional<Axis>& axis);

/// Checks that a constant argument is in its domain, and restricts a parameter to the domain.
void admit(Compiler& compiler, const distributions::Argument& argument, const Location& where);

void require_support(const Compiler& compiler, const distributions::Distribution& distribution,
                     const Location& where);

}  // namespace thetahat::compiler
