// The description of one scenario's data: the given columns, and the simulator that adds to them.
// data_sets.hpp computes the numbers.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "modelling/model/simulator.hpp"
#include "study/scenario/population.hpp"
#include "study/scenario/row_groups.hpp"
#include "study/scenario/slots.hpp"

namespace thetahat::scenario {

/// One data source at one grid point, in one group of `by`.
struct Scenario {
  const SourceTable* table;
  std::size_t point;
  std::shared_ptr<const RowGroup> group;
  bool are_weights_counts = true;  ///< the same in every group
};

class ScenarioData {
 public:
  /// A variable that `draw` or `simulate` makes. Each of its elements has a slot.
  struct Made {
    compiler::Value value;
    std::size_t first_slot = 0;
    bool is_drawn = false;  ///< by `draw`, and so once a replication rather than once a row
    compiler::LevelsPointer levels;  ///< the variable's possible values, if they are known
    bool is_listed = false;          ///< whether `data.levels` lists the variable's levels
  };

  /// With `is_fresh`, describes the test rows of `[predict] rows`. Throws an InputError.
  ScenarioData(const experiment::Experiment& experiment, const loader::Registry& registry,
               Scenario scenario, bool is_fresh = false);

  const SourceTable& table() const { return *scenario_.table; }
  const experiment::DataSource& source() const { return table().source(); }
  const ScenarioValues& values() const { return values_; }
  /// The table's rows that this scenario has.
  const RowList& table_rows() const { return scenario_.group->rows; }
  std::size_t point() const { return scenario_.point; }
  /// The scenario's level of `by`.
  const std::string& group() const { return scenario_.group->label; }
  /// Under `sample` with clusters, the most that a replication can have.
  std::size_t rows() const { return rows_; }
  /// Null without `sample`. With it, a replication's rows are not those of `table_rows`.
  const Population* population() const { return population_ ? &*population_ : nullptr; }
  /// Whether anything differs between replications.
  bool is_random() const;
  /// Whether a slot's values do.
  bool is_random(std::size_t slot) const;
  /// A column of the table as code sees it: see SourceTable::value.
  compiler::Value given(std::size_t column, const RowList& rows, Graph& graph) const;
  bool are_weights_counts() const { return scenario_.are_weights_counts; }

  const std::map<std::string, Made>& made() const { return made_; }
  /// Each slot's node, in the simulator's graph.
  const Nodes& slots() const { return slots_; }
  /// The node that reads a slot in another graph, such as a method's.
  Node read(std::size_t slot, Graph& graph) const {
    return slots_[slot]->is_vector()
               ? graph.column(slot, slots_[slot]->is_logical ||
                                        (masks_.contains(slot) && masks_.at(slot).hides_logical))
               : graph.drawn(slot);
  }
  /// The slot that holds `where`, if the rows to keep are known only once they are simulated.
  std::optional<std::size_t> condition_slot() const { return condition_slot_; }
  /// The table's columns that these slots, and the condition, are computed from.
  Slots given_behind(Slots slots) const;

  /// True in the rows where a slot's value is missing, in another graph; none if it never is.
  Node missing_in(std::size_t slot, Graph& graph) const;
  /// Whether `levels` lists the column, or its file has value labels for it.
  bool has_ordered_levels(const std::string& name) const;
  bool may_miss(std::size_t slot) const;
  /// Whether the rows that miss the slot's value are just those that miss a `needed_behind` it.
  bool misses_with_table(std::size_t slot) const;
  /// The table's columns without which a row has no value in these slots, or in the condition.
  Slots needed_behind(const Slots& slots) const;
  /// The slots, and those that `missing_in` reads for them.
  Slots with_masks(Slots slots) const;

  /// Whether a slot differs at random from row to row.
  bool is_random_by_row(std::size_t slot) const;

  /// The constants and factors that the source's code reads.
  const NameSet& values_read() const { return values_read_; }
  /// The constants and factors that the data are simulated with, which the truth guard protects.
  const NameSet& true_values() const { return true_values_; }
  /// The distribution families that the source's code uses.
  const NameSet& families() const { return families_; }

  /// The key of the random numbers: the seed, and the simulator's text and inputs.
  std::uint64_t stream_key() const { return stream_key_; }
  /// All that the data depend on, but for the table's columns and the plugins.
  const std::string& identity() const { return identity_; }

 private:
  /// Where a made slot is missing. Its value there is NaN, but another NaN is a fault.
  struct Mask {
    std::size_t slot;
    bool hides_logical;
    bool follows_table;  ///< see `misses_with_table`
  };

  void add_masks();
  void read_sample(const language::Expression& code, const loader::Registry& registry);
  std::size_t count_rows(const language::Expression& code, const loader::Registry& registry,
                         const char* key = "'rows'");
  void add(const model::Simulated& simulated, bool is_drawn);
  void list_levels(const experiment::LevelOrder& order);
  void label_coefficients(const std::map<std::string, compiler::LevelsPointer>& labels);
  void find_true_values();
  void identify(std::uint64_t seed, const NameSet& read_by_simulator);

  Scenario scenario_;
  ScenarioValues values_;
  Graph graph_;
  std::size_t rows_;
  std::map<std::string, Made> made_;
  Nodes slots_;
  std::optional<std::size_t> condition_slot_;
  std::map<std::size_t, Mask> masks_;
  Slots tested_;  ///< the table's columns that the simulator puts to is_missing
  std::optional<Population> population_;
  NameSet values_read_, true_values_, families_;
  std::uint64_t stream_key_ = 0;
  std::string identity_;
};

}  // namespace thetahat::scenario
