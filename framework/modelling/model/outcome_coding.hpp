// Outcomes as families take them: a level as its place, and a missing end as an open one.
#pragma once

#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// The outcome of one statement, for a family that may have a share for each of its values.
class OutcomeCoding {
 public:
  /// The arguments must outlive this object.
  OutcomeCoding(compiler::Compiler& compiler, const compiler::Value& outcome, const Name& name)
      : compiler_(compiler),
        outcome_(outcome),
        name_(name),
        levels_(outcome.text ? compiler.levels_of(outcome, name.where) : outcome.listed) {}

  /// The values that need a share each: a factor's levels; or the values of a given column without
  /// a 0, unless the shares' `known` axis has only a length; or else 0 to the greatest value.
  compiler::Axis categories(const compiler::Axis* known);
  /// A factor's levels, or a column's values. Throws an InputError for text that has no order, if
  /// one is needed.
  compiler::LevelsPointer levels(bool needs_order);

  /// Element `i` of the outcome. Levels become places from 0.
  Node coded(std::size_t i, const distributions::Distribution& distribution) const;

 private:
  compiler::Compiler& compiler_;
  const compiler::Value& outcome_;
  const Name& name_;
  compiler::LevelsPointer levels_;  ///< null while the outcome is plain numbers
};

/// If the observation is an interval, an end that a row misses becomes infinite.
Observation with_open_ends(Observation observation, const compiler::Scope& scope);

}  // namespace thetahat::model
