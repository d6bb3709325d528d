// A data source's `draw` and `simulate`, compiled.
#pragma once

#include <string>
#include <vector>

#include "input/language/syntax.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::model {

struct Simulated {
  Name name;
  compiler::Value value;
  /// The possible values, where the distribution has few.
  compiler::LevelsPointer outcomes;
};

struct Simulator {
  std::vector<Simulated> drawn;  ///< once a replication
  std::vector<Simulated> columns;
};

/// A fresh simulator has the same drawn values as the usual simulator, and other rows. Throws an
/// InputError.
Simulator compile_simulator(compiler::Compiler& compiler, const language::Statements& draw,
                            const language::Statements& simulate, bool is_fresh = false);

}  // namespace thetahat::model
