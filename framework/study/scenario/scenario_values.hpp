// The constants and factors at one point of the grid.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "input/experiment/experiment.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::scenario {

using NameSet = std::set<std::string>;

std::size_t grid_size(const std::vector<experiment::Factor>& grid);

/// Which level each factor has at a point. The last factor runs fastest.
std::vector<std::size_t> levels_at(const std::vector<experiment::Factor>& grid, std::size_t point);

/// A scenario's values are its constants, its factors, and the built-in `level` unless the user has
/// taken that name.
class ScenarioValues : private compiler::Scope {
 public:
  /// Throws an InputError for a constant that cannot be computed.
  ScenarioValues(const experiment::Experiment& experiment, const loader::Registry& registry,
                 std::size_t point);

  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Whether `name` is a constant or a factor, rather than the built-in `level`.
  bool is_users(const std::string& name) const;
  compiler::Value value(const std::string& name, Graph& graph) const;
  std::vector<std::string> names() const override;

  /// Gives an array the labels that the simulator's `linear` reads it by.
  void label(const std::string& name, const compiler::LevelsPointer& labels);

  /// `names`, and the values that they are computed from. The search stops short of `opaque` names.
  NameSet with_dependencies(const NameSet& names, const NameSet& opaque = {}) const;

  /// "n=10;shape=0.5;". Random streams are keyed by this text, so its form must never change.
  std::string canonical(const NameSet& names) const;

 private:
  struct Entry {
    const language::Expression* code = nullptr;  ///< null for the built-in `level`
    std::optional<compiler::Value> value;
    NameSet dependencies;
  };

  std::optional<compiler::Value> find(const Name& name) override;

  const loader::Registry& registry_;
  Graph graph_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> in_progress_;  ///< the constants being computed, outermost first
};

/// Lets code read the scenario's values, and records which values are read.
class ValueScope : public compiler::Scope {
 public:
  ValueScope(const ScenarioValues& values, Graph& graph) : values_(values), graph_(graph) {}

  std::optional<compiler::Value> find(const Name& name) override;
  std::vector<std::string> names() const override { return values_.names(); }

  const NameSet& values_read() const { return read_; }

 protected:
  /// Throws an InputError if a constant or a factor has this column's name.
  void refuse_clash(const Name& column) const;

  const ScenarioValues& values_;
  Graph& graph_;

 private:
  NameSet read_;
};

}  // namespace thetahat::scenario
