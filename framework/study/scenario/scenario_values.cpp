#include "study/scenario/scenario_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/labels.hpp"

namespace thetahat::scenario {
namespace {

constexpr std::size_t most_nested_constants = 100;

}  // namespace

std::size_t grid_size(const std::vector<experiment::Factor>& grid) {
  std::size_t size = 1;
  for (const experiment::Factor& factor : grid) size *= factor.levels.size();
  return size;
}

std::vector<std::size_t> levels_at(const std::vector<experiment::Factor>& grid, std::size_t point) {
  std::vector<std::size_t> levels(grid.size());
  for (std::size_t k = grid.size(); k-- > 0;) {
    levels[k] = point % grid[k].levels.size();
    point /= grid[k].levels.size();
  }
  return levels;
}

ScenarioValues::ScenarioValues(const experiment::Experiment& experiment,
                               const loader::Registry& registry, std::size_t point)
    : registry_(registry) {
  const std::vector<std::size_t> levels = levels_at(experiment.grid, point);
  for (std::size_t k = 0; k < levels.size(); ++k) {
    entries_[experiment.grid[k].name.text].code = &experiment.grid[k].levels[levels[k]];
  }
  for (const auto& [name, code] : experiment.constants) entries_[name.text].code = &code;
  entries_.emplace("level", Entry{.value = compiler::Value::of(graph_.constant(experiment.level))});

  for (const experiment::Factor& factor : experiment.grid) ScenarioValues::find(factor.name);
  for (const experiment::Definition& constant : experiment.constants)
    ScenarioValues::find(constant.name);
}

std::optional<compiler::Value> ScenarioValues::find(const Name& name) {
  const auto found = entries_.find(name.text);
  if (found == entries_.end()) return std::nullopt;
  if (!in_progress_.empty()) entries_.at(in_progress_.back()).dependencies.insert(name.text);
  Entry& entry = found->second;
  if (entry.value) return entry.value;

  if (std::ranges::count(in_progress_, name.text) > 0) {
    throw InputError(name.where,
                     in_progress_.back() == name.text
                         ? fmt::format("the constant '{}' is defined by itself", name.text)
                         : fmt::format("the constants '{}' and '{}' are defined by each other",
                                       name.text, in_progress_.back()),
                     "give one of them a number");
  }
  if (in_progress_.size() > most_nested_constants) {
    throw InputError(name.where, "constants nest more than 100 deep",
                     "define each constant before those that use it");
  }
  in_progress_.push_back(name.text);
  entry.value = compiler::Compiler(graph_, registry_, *this).compile(*entry.code);
  in_progress_.pop_back();
  if (!entry.value->is_constant()) {
    throw InputError(entry.code->where, "a constant must be numbers or text",
                     "write a distribution where it is used");
  }
  return entry.value;
}

bool ScenarioValues::is_users(const std::string& name) const {
  return has(name) && entries_.at(name).code != nullptr;
}

compiler::Value ScenarioValues::value(const std::string& name, Graph& graph) const {
  return copy_constant(entries_.at(name).value.value(), graph);
}

std::vector<std::string> ScenarioValues::names() const {
  std::vector<std::string> all;
  for (const auto& [name, entry] : entries_) {
    if (entry.code != nullptr) all.push_back(name);
  }
  return all;
}

void ScenarioValues::label(const std::string& name, const compiler::LevelsPointer& labels) {
  std::optional<compiler::Value>& value = entries_.at(name).value;
  value = with_labels(value.value(), labels);
}

NameSet ScenarioValues::with_dependencies(const NameSet& names, const NameSet& opaque) const {
  NameSet all;
  std::vector<std::string> waiting(names.begin(), names.end());
  while (!waiting.empty()) {
    const std::string name = std::move(waiting.back());
    waiting.pop_back();
    if (opaque.contains(name) || !all.insert(name).second) continue;
    const NameSet& dependencies = entries_.at(name).dependencies;
    waiting.insert(waiting.end(), dependencies.begin(), dependencies.end());
  }
  return all;
}

std::string ScenarioValues::canonical(const NameSet& names) const {
  std::string text;
  for (const std::string& name : names) {
    text += name + "=" + format_constant(entries_.at(name).value.value()) + ";";
  }
  return text;
}

std::optional<compiler::Value> ValueScope::find(const Name& name) {
  if (!values_.has(name.text)) return std::nullopt;
  read_.insert(name.text);
  return values_.value(name.text, graph_);
}

void ValueScope::refuse_clash(const Name& column) const {
  if (!values_.is_users(column.text)) return;
  throw InputError(column.where,
                   fmt::format("'{}' is both in the data and a constant or factor", column.text),
                   "rename one of them");
}

}  // namespace thetahat::scenario
