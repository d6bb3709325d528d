// What stands left of `~` in a model or a prior.
#pragma once

#include <string>
#include <vector>

#include "modelling/compiler/compiler.hpp"

namespace thetahat::model {

struct Targets {
  compiler::Value value;           ///< `(u, v)` is an array of two
  std::vector<std::string> names;  ///< of its elements, for messages

  /// "(u, v)" for the `length` elements from `first`.
  std::string name_of_vector(std::size_t first, std::size_t length) const;
};

/// A target with brackets, as the expression that picks those elements.
language::Expression element_of(const language::Target& target);
/// Likewise, but a target without brackets is its name.
language::Expression expression_of(const language::Target& target);

Targets compile_targets(compiler::Compiler& compiler, const language::Statement& statement);

/// What the brackets call for, where a statement makes its targets: see Compiler::outline_of.
/// `(u, v)` is an array of two.
compiler::Value outline_of(compiler::Compiler& compiler, const language::Statement& statement);

/// Throws an InputError unless each outcome of `targets` has one of the `distributions`.
void require_fit(const compiler::Value& targets, const compiler::Value& distributions,
                 const language::Statement& statement);

}  // namespace thetahat::model
