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

/// It also has the built-in `level`, unless the user has taken that name.
class ScenarioValues : private compiler::Scope {
 public:
  /// Throws an InputError for a constant that cannot be computed.
  ScenarioValues(const experiment::Experiment& experiment, const loader::Registry& registry,
                 std::size_t point);

  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Whether it is a constant or a factor, and so not the built-in.
  bool is_users(const std::string& name) const;
  compiler::Value value(const std::string& name, Graph& graph) const;
  std::vector<std::string> names() const override;

  /// `names`, and all that they are computed from. It looks behind none of `opaque`.
  NameSet with_ingredients(const NameSet& names, const NameSet& opaque = {}) const;

  /// "n=10;shape=0.5;". Random streams are keyed by it, so it must never change.
  std::string canonical(const NameSet& names) const;

 private:
  struct Entry {
    const language::Expression* code = nullptr;  ///< none for the built-in
    std::optional<compiler::Value> value;
    NameSet ingredients;
  };

  std::optional<compiler::Value> find(const Name& name) override;

  const loader::Registry& registry_;
  Graph graph_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> open_;  ///< those being computed, the outermost first
};

/// Lets code read the scenario's values, and notes which it does.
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
