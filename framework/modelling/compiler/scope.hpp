#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors/location.hpp"
#include "modelling/compiler/value.hpp"

namespace thetahat::compiler {

/// The name under which a scope may have the days of `date(column)` ready.
inline std::string name_of_days(const std::string& column) { return "date(" + column + ")"; }

/// The names that code can read besides its own: columns, scenario values, derived estimands. The
/// base class has no names.
class Scope {
 public:
  virtual ~Scope() = default;

  virtual std::optional<Value> find(const Name& /*name*/) { return std::nullopt; }

  /// All the names, for suggestions in messages.
  virtual std::vector<std::string> names() const { return {}; }

  /// The values that a column of numbers takes, or null if they cannot be known before the run.
  virtual LevelsPointer levels_of(Node /*column*/) { return nullptr; }

  /// Throws an InputError if the column's numbers cannot stand for levels, as 1.1 and 1.10 cannot.
  virtual void check_factor(Node /*column*/) const {}

  /// Whether the user listed the column's levels.
  virtual bool has_listed_levels(Node /*column*/) const { return false; }
};

}  // namespace thetahat::compiler
