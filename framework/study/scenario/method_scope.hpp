// The names that a method can read: the scenario's columns, and those of its values that would not
// give the truth away.
#pragma once

#include <map>
#include <vector>

#include "modelling/model/model.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

class MethodScope final : public ValueScope {
 public:
  /// `kept` are the method's rows, among the scenario's.
  MethodScope(const ScenarioData& data, const RowList& kept, const std::vector<Name>& known,
              Graph& graph);

  /// From now on it refuses no secret, as truths are made of them.
  void reveal() { is_revealed_ = true; }

  std::optional<compiler::Value> find(const Name& name) override;
  std::vector<std::string> names() const override;
  compiler::LevelsPointer levels_of(Node column) override;
  void check_factor(Node column) const override { data_.table().check_factor(column); }
  bool has_listed_levels(Node column) const override { return listed_.contains(column); }

  /// The column that a key such as `weights` names. Throws an InputError if there is none.
  compiler::Value column(const Name& name);
  /// A constant, a factor or a drawn value.
  std::optional<compiler::Value> scenario_value(const Name& name);

  /// The scenario's values that it may read.
  std::vector<std::string> open_names() const;

  /// The values that a column of numbers takes, or null, without taking them for levels.
  compiler::LevelsPointer values_of(Node column) const {
    return levels_.contains(column) ? levels_.at(column) : computed_levels(column);
  }
  /// The levels that the method knows a slot to have, or null if it takes it for any number.
  compiler::LevelsPointer levels_seen(std::size_t slot) const;

  const Slots& slots_read() const { return slots_read_; }
  /// What the simulated columns that have been read must satisfy.
  const std::vector<model::DataCheck>& checks() const { return checks_; }

 private:
  compiler::Value given(std::size_t column);
  compiler::Value made(const Name& name, const ScenarioData::Made& made);
  /// Why a value would give the truth away, or nothing.
  std::string leak_in(const std::string& name) const;
  void refuse_leak(const Name& name) const;
  compiler::LevelsPointer computed_levels(Node column) const;

  const ScenarioData& data_;
  const RowList& kept_;
  NameSet known_;
  bool is_revealed_ = false;
  Slots slots_read_;
  std::vector<model::DataCheck> checks_;
  std::map<std::size_t, compiler::Value> given_;
  std::map<Node, compiler::LevelsPointer, graph::ById> levels_;
  std::set<Node, graph::ById> listed_;
};

}  // namespace thetahat::scenario
