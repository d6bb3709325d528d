// The data of one scenario, described: given columns, and what the simulator adds to them.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "modelling/model/simulator.hpp"
#include "study/scenario/row_groups.hpp"

namespace thetahat::scenario {

/// One data source at one grid point, in one group of `by`.
struct Scenario {
  const SourceTable* table;
  std::size_t point;
  std::shared_ptr<const RowGroup> group;
};

/// Each column and drawn number has a *slot*: its index in a DataSet. The table's columns are
/// first.
using Slots = std::set<std::size_t>;

class ScenarioData {
 public:
  /// What `draw` or `simulate` makes: a slot for each of its elements.
  struct Made {
    compiler::Value value;
    std::size_t first_slot = 0;
    bool is_drawn = false;
    compiler::LevelsPointer levels;  ///< the numbers that it can take, if they are known
    bool is_listed = false;
  };

  /// With `is_fresh`, it has the rows of `[predict] rows`. Throws an InputError.
  ScenarioData(const experiment::Experiment& experiment, const loader::Registry& registry,
               Scenario scenario, bool is_fresh = false);

  const SourceTable& table() const { return *scenario_.table; }
  const experiment::DataSource& source() const { return table().source(); }
  const ScenarioValues& values() const { return values_; }
  /// The table's rows that this scenario has.
  const RowList& table_rows() const { return scenario_.group->rows; }
  std::size_t point() const { return scenario_.point; }
  /// Its level of `by`.
  const std::string& group() const { return scenario_.group->label; }
  std::size_t rows() const { return rows_; }

  const std::map<std::string, Made>& made() const { return made_; }
  /// Each slot's node, in the simulator's graph.
  const Nodes& slots() const { return slots_; }
  /// What stands for a slot in another graph.
  Node read(std::size_t slot, Graph& graph) const {
    return slots_[slot]->is_vector() ? graph.column(slot, slots_[slot]->is_logical)
                                     : graph.drawn(slot);
  }
  /// The slot that is true on the rows to keep, where that is known only by simulating.
  std::optional<std::size_t> condition_slot() const { return condition_slot_; }
  /// The table's columns that these slots, and the condition, are computed from.
  Slots given_behind(Slots slots) const;

  /// The values that the source reads.
  const NameSet& values_read() const { return values_read_; }
  /// Those that would tell a method the truth.
  const NameSet& secrets() const { return secrets_; }
  const NameSet& families() const { return families_; }

  /// The key of the random numbers: the seed, the simulator's text and the values that it reads.
  std::uint64_t stream_key() const { return stream_key_; }
  /// All that the data depend on, but for the table's columns and the plugins.
  const std::string& identity() const { return identity_; }

 private:
  std::size_t count_rows(const language::Expression& code, const loader::Registry& registry);
  void add(const model::Simulated& simulated, bool is_drawn);
  void list_levels(const experiment::LevelOrder& order);
  void find_secrets();
  void identify(std::uint64_t seed, const NameSet& read_by_simulator);

  Scenario scenario_;
  ScenarioValues values_;
  Graph graph_;
  std::size_t rows_;
  std::map<std::string, Made> made_;
  Nodes slots_;
  std::optional<std::size_t> condition_slot_;
  NameSet values_read_, secrets_, families_;
  std::uint64_t stream_key_ = 0;
  std::string identity_;
};

}  // namespace thetahat::scenario
