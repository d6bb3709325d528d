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

  /// Whether the user or the file has put the levels of this column in order.
  virtual bool has_ordered_levels(const std::string& /*name*/) const { return false; }

  /// Records that a column of numbers is scored by the places of its values among its levels.
  virtual void note_categorical(Node /*column*/) {}

  /// Whether `column` is read from a file or from `columns`, and is not computed or simulated.
  virtual bool is_given(Node /*column*/) const { return false; }

  /// True in the rows that miss a column which `value` reads. No node if no row does.
  virtual Node where_missing(Node /*value*/) const { return {}; }

  /// Whether the NaNs of a column are missing values.
  virtual bool may_miss(Node /*column*/) const { return false; }

  /// Where only some rows are fitted and the code has lags: true in those of `all_rows` that the
  /// lags read. Otherwise none.
  virtual Node rows_in_series() const { return {}; }
  /// Those of a text's levels that make it a factor. The rest are only in rows that serve as lags.
  virtual LevelsPointer fitted_levels(const Value& text) { return text.text; }

  /// Whether a condition of the data is true in some row: for simulated data, of the first
  /// replication.
  virtual bool holds_in_some_row(Node /*condition*/) { return false; }

  /// Throws an InputError, now or once the rows are known, unless every row of `condition` is 0 or
  /// 1. `code` is the condition as it was written.
  virtual void check_condition(Node /*condition*/, const Name& /*code*/) {}
  /// Records that the code asks whether `value` is missing.
  virtual void note_missing_test(Node /*value*/, const Location& /*where*/) {}
  /// The "se", "lower", "upper" or "p_value" of an earlier method's estimand. No node if `estimate`
  /// is anything else.
  virtual Node part_of_result(const Name& /*part*/, Node /*estimate*/) { return {}; }
};

/// A scope that answers as another does, but for what a derived class overrides.
class InnerScope : public Scope {
 public:
  explicit InnerScope(Scope& outer) : outer_(outer) {}

  std::optional<Value> find(const Name& name) override { return outer_.find(name); }
  std::vector<std::string> names() const override { return outer_.names(); }
  LevelsPointer levels_of(Node column) override { return outer_.levels_of(column); }
  void check_factor(Node column) const override { outer_.check_factor(column); }
  LevelsPointer levels_listed_for(const std::string& name) const override {
    return outer_.levels_listed_for(name);
  }
  bool has_ordered_levels(const std::string& name) const override {
    return outer_.has_ordered_levels(name);
  }
  void note_categorical(Node column) override { outer_.note_categorical(column); }
  bool is_given(Node column) const override { return outer_.is_given(column); }
  Node where_missing(Node value) const override { return outer_.where_missing(value); }
  bool may_miss(Node column) const override { return outer_.may_miss(column); }
  Node rows_in_series() const override { return outer_.rows_in_series(); }
  LevelsPointer fitted_levels(const Value& text) override { return outer_.fitted_levels(text); }
  bool holds_in_some_row(Node condition) override { return outer_.holds_in_some_row(condition); }
  void check_condition(Node condition, const Name& code) override {
    outer_.check_condition(condition, code);
  }
  void note_missing_test(Node value, const Location& where) override {
    outer_.note_missing_test(value, where);
  }
  Node part_of_result(const Name& part, Node estimate) override {
    return outer_.part_of_result(part, estimate);
  }

 private:
  Scope& outer_;
};

}  // namespace thetahat::compiler
