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

  /// The levels that `data.levels` lists for a name that the code itself makes, or null.
  virtual LevelsPointer levels_listed_for(const std::string& /*name*/) const { return nullptr; }

  /// Records that a column of numbers is scored by the places of its values among its levels.
  virtual void note_categorical(Node /*column*/) {}

  /// Whether `column` is read from a file or from `columns`, and is not computed or simulated.
  virtual bool is_given(Node /*column*/) const { return false; }

  /// True in the rows that miss a given column which `value` reads. No node if no row does.
  virtual Node where_missing(Node /*value*/) const { return {}; }

  /// Whether a condition of the data is true in some row: for simulated data, of the first
  /// replication.
  virtual bool holds_in_some_row(Node /*condition*/) { return false; }

  /// Throws an InputError, now or once the rows are known, unless every row of `condition` is 0 or
  /// 1. `code` is the condition as it was written.
  virtual void check_condition(Node /*condition*/, const Name& /*code*/) {}
};

}  // namespace thetahat::compiler
