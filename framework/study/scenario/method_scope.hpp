// The names that a method can read: the scenario's columns and values. The truth guard refuses a
// value that the data are simulated with, unless the method lists the value in `known`.
#pragma once

#include <map>
#include <vector>

#include "modelling/model/model.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

class MethodScope final : public ValueScope {
 public:
  /// `kept` are the method's rows, counted among the scenario's rows, and must outlive the scope.
  MethodScope(const ScenarioData& data, const RowList& kept, const std::vector<Name>& known,
              Graph& graph);

  /// Lets all later code read the true values, as the expressions of `truth` must.
  void lift_truth_guard() { is_guard_lifted_ = true; }

  /// For data with weights: see fit::Method.
  void set_frequencies(Node frequencies) { frequencies_ = frequencies; }

  /// For code with lags. They read the `rows` in which `condition`, if there is one, holds.
  void read_as_series(const RowList& rows, Node condition);

  std::optional<compiler::Value> find(const Name& name) override;
  std::vector<std::string> names() const override;
  compiler::LevelsPointer levels_of(Node column) override;
  void check_factor(Node column) const override { data_.table().check_factor(column); }
  void note_categorical(Node column) override { categorical_.insert(column); }
  bool is_given(Node column) const override {
    return column->kind == graph::Kind::column && column->index < data_.table().columns().size();
  }
  Node where_missing(Node value) const override;
  bool may_miss(Node column) const override {
    return column->index < data_.slots().size() && data_.may_miss(column->index);
  }
  Node rows_in_series() const override { return rows_in_series_; }
  compiler::LevelsPointer fitted_levels(const compiler::Value& text) override;
  /// A simulated condition is judged by the first replication.
  bool holds_in_some_row(Node condition) override;
  void check_condition(Node condition, const Name& code) override;

  bool has_ordered_levels(const std::string& name) const override {
    return data_.has_ordered_levels(name);
  }
  void note_missing_test(Node value, const Location& where) override;

  /// The slots that the code has put to is_missing, each with a place where it has.
  const std::map<std::size_t, Location>& slots_tested() const { return slots_tested_; }
  /// Reads a slot for code that comes from another method.
  Node read(std::size_t slot);
  void add_check(model::DataCheck check) { checks_.push_back(std::move(check)); }
  /// For each factor that the code has used, that a row has one of the levels that it knows.
  std::vector<model::DataCheck> level_checks() const;

  /// Whether the model scores a column of numbers by the places of its values among its levels.
  bool is_categorical(Node column) const { return categorical_.contains(column); }

  /// The column that a key such as `weights` names. Throws an InputError if there is none.
  compiler::Value column(const Name& name);
  /// The constant, factor or drawn value of this name, if there is one.
  std::optional<compiler::Value> scenario_value(const Name& name);

  /// The scenario's values that the truth guard lets the method read.
  std::vector<std::string> readable_names() const;

  /// The values that a column of numbers takes, or null if they vary by replication. Unlike
  /// `levels_of`, this does not record the column as a factor.
  compiler::LevelsPointer values_of(Node column) const {
    return levels_.contains(column) ? levels_.at(column) : computed_levels(column);
  }
  /// The levels of a slot that the method uses as a factor; null for a slot used as a number.
  compiler::LevelsPointer levels_seen(std::size_t slot) const;

  const ScenarioData& data() const { return data_; }
  const Slots& slots_read() const { return slots_read_; }
  /// The checks that each replication must pass: no simulated column that was read may have an
  /// unlisted level, or be NaN without being missing.
  const std::vector<model::DataCheck>& checks() const { return checks_; }

 private:
  compiler::Value given(std::size_t column);
  void read_made(std::size_t slot, const std::string& name, const ScenarioData::Made& made);
  compiler::Value made(const Name& name, const ScenarioData::Made& made);
  /// Why reading the value would leak the truth, worded for a message; empty if there is no leak.
  std::string leak_in(const std::string& name) const;
  void refuse_leak(const Name& name) const;
  compiler::LevelsPointer computed_levels(Node column) const;

  const ScenarioData& data_;
  const RowList& kept_;
  const RowList* rows_with_levels_ = &kept_;
  Node rows_in_series_;
  Node frequencies_;
  NameSet known_;
  bool is_guard_lifted_ = false;
  Slots slots_read_;
  std::map<std::size_t, Location> slots_tested_;
  std::vector<model::DataCheck> checks_;
  std::map<std::size_t, compiler::Value> given_;
  std::map<Node, compiler::LevelsPointer, graph::ById> levels_;
  std::set<Node, graph::ById> categorical_, checked_conditions_;
};

}  // namespace thetahat::scenario
