#include "study/scenario/method_scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"
#include "study/scenario/conditions.hpp"
#include "study/scenario/data_sets.hpp"

namespace thetahat::scenario {
namespace {

/// The places in the table of the `kept` rows, which are counted among the scenario's rows.
RowList in_table(const RowList& kept, const RowList& of_scenario) {
  if (kept.is_all()) return of_scenario;
  std::vector<std::uint32_t> rows(kept.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = of_scenario[kept[i]];
  return RowList(std::move(rows));
}

}  // namespace

MethodScope::MethodScope(const ScenarioData& data, const RowList& kept,
                         const std::vector<Name>& known, Graph& graph)
    : ValueScope(data.values(), graph),
      data_(data),
      kept_(kept),
      frequencies_(broadcast(graph.constant(1), per_row)) {
  for (const Name& name : known) known_.insert(name.text);
}

void MethodScope::read_as_series(const RowList& rows, Node condition) {
  rows_with_levels_ = &rows;
  if (const std::optional<std::size_t> flag = data_.condition_slot())
    condition = both_if_any(condition, data_.read(*flag, graph_));
  const Node is_present =
      condition ? as_if_all_were_fitted(negation(negation(condition))) : graph_.constant(1);
  rows_in_series_ = broadcast(is_present, graph::all_rows);
}

compiler::LevelsPointer MethodScope::fitted_levels(const compiler::Value& text) {
  const auto has_them = [&](const auto& column) {
    return column.second.text == text.text &&
           !has_ordered_levels(data_.table().columns()[column.first].name);
  };
  if (!rows_in_series_ || !text.is_single() || std::ranges::none_of(given_, has_them))
    return text.text;
  const compiler::LevelsPointer places = computed_levels(text.nodes[0]);
  if (!places || places->numbers.size() == text.text->labels.size()) return text.text;
  std::vector<std::string> labels;
  for (const double place : places->numbers) {
    if (place >= 0) labels.push_back(text.text->labels[static_cast<std::size_t>(place)]);
  }
  return labels.empty() ? text.text : compiler::text_levels(std::move(labels));
}

std::optional<compiler::Value> MethodScope::find(const Name& name) {
  const auto simulated = data_.made().find(name.text);
  if (simulated != data_.made().end()) {
    if (simulated->second.is_drawn) refuse_leak(name);
    return made(name, simulated->second);
  }
  if (const std::optional<std::size_t> column = data_.table().find(name.text)) {
    refuse_clash(name);
    return given(*column);
  }
  if (values_.has(name.text)) refuse_leak(name);
  return ValueScope::find(name);
}

std::string MethodScope::leak_in(const std::string& name) const {
  if (is_guard_lifted_ || known_.contains(name)) return "";
  if (data_.made().contains(name)) return fmt::format("'{}' is made by 'draw'", name);
  if (data_.true_values().contains(name))
    return fmt::format("the data are simulated with '{}'", name);
  const NameSet dependencies = values_.with_dependencies({name}, known_);
  const auto true_value = std::ranges::find_first_of(dependencies, data_.true_values());
  if (true_value == dependencies.end()) return "";
  return fmt::format("'{}' is computed from '{}', which the data are simulated with", name,
                     *true_value);
}

std::vector<std::string> MethodScope::readable_names() const {
  std::vector<std::string> names = values_.names();
  for (const auto& [name, made] : data_.made()) {
    if (made.is_drawn) names.push_back(name);
  }
  std::erase_if(names, [this](const std::string& name) { return !leak_in(name).empty(); });
  return names;
}

void MethodScope::refuse_leak(const Name& name) const {
  const std::string what = leak_in(name.text);
  if (what.empty()) return;
  throw InputError(name.where, what + ", so a method that reads it sees the truth",
                   fmt::format("list it in 'parameters' to estimate it, or add known = [\"{}\"] "
                               "if the method may use it",
                               name.text));
}

compiler::Value MethodScope::given(std::size_t column) {
  if (const auto known = given_.find(column); known != given_.end()) return known->second;
  slots_read_.insert(column);
  const compiler::Value value =
      data_.given(column, in_table(*rows_with_levels_, data_.table_rows()), graph_);
  if (value.listed) levels_[value.nodes[0]] = value.listed;
  return given_[column] = value;
}

compiler::Value MethodScope::made(const Name& name, const ScenarioData::Made& made) {
  if (made.is_drawn && made.value.is_constant()) return copy_constant(made.value, graph_);
  compiler::Value value = made.value;
  const std::vector<std::string> names = element_names(name.text, value.shape);
  for (std::size_t i = 0; i < value.nodes.size(); ++i) {
    value.nodes[i] = data_.read(made.first_slot + i, graph_);
    read_made(made.first_slot + i, names[i], made);
  }
  return value;
}

void MethodScope::read_made(std::size_t slot, const std::string& name,
                            const ScenarioData::Made& made) {
  if (!slots_read_.insert(slot).second || is_guard_lifted_) return;
  const Node x = data_.read(slot, graph_);
  const Node is_missing = data_.missing_in(slot, graph_);
  const auto require = [&](Node holds, const char* complaint) {
    checks_.push_back({is_missing ? either(is_missing, holds) : holds, {}, name, complaint});
  };
  if (!x->is_logical) require(equal(x, x), "was simulated as NaN; check the simulator");
  if (made.levels) levels_[x] = made.levels;
  if (made.is_listed) require(is_among(*made.levels, x), "is none of its listed levels");
}

Node MethodScope::read(std::size_t slot) {
  for (const auto& [name, made] : data_.made()) {
    if (slot >= made.first_slot && slot < made.first_slot + made.value.nodes.size())
      read_made(slot, element_names(name, made.value.shape)[slot - made.first_slot], made);
  }
  slots_read_.insert(slot);
  return data_.read(slot, graph_);
}

void MethodScope::note_missing_test(Node value, const Location& where) {
  for (const Node part : graph::reachable({&value, 1})) {
    if (part->kind == graph::Kind::drawn ||
        (part->kind == graph::Kind::column && part->extent == per_row))
      slots_tested_.emplace(part->index, where);
  }
}

std::vector<model::DataCheck> MethodScope::level_checks() const {
  std::vector<model::DataCheck> checks;
  for (const auto& [column, value] : given_) {
    if (value.text)
      checks.push_back(
          {negation(less(value.nodes[0], 0)), {}, data_.table().columns()[column].name});
  }
  for (const auto& [column, levels] : levels_) {
    if (!levels || levels->numbers.empty()) continue;
    checks.push_back({either(graph::lacks_value(column), is_among(*levels, column)),
                      {},
                      is_given(column) ? data_.table().columns()[column->index].name : "a factor"});
  }
  return checks;
}

std::vector<std::string> MethodScope::names() const {
  std::vector<std::string> all = data_.table().names();
  for (const auto& entry : data_.made()) all.push_back(entry.first);
  for (const std::string& name : values_.names()) all.push_back(name);
  return all;
}

compiler::Value MethodScope::column(const Name& name) {
  const std::optional<compiler::Value> value = find(name);
  if (!value) {
    throw InputError(name.where, fmt::format("there is no column '{}'", name.text),
                     text::suggest(name.text, names()));
  }
  if (!value->is_single() || value->extent() != per_row) {
    throw InputError(name.where, fmt::format("'{}' is not a single column", name.text));
  }
  return *value;
}

std::optional<compiler::Value> MethodScope::scenario_value(const Name& name) {
  const auto simulated = data_.made().find(name.text);
  if (simulated != data_.made().end() && simulated->second.is_drawn) return find(name);
  return values_.is_users(name.text) ? ValueScope::find(name) : std::nullopt;
}

compiler::LevelsPointer MethodScope::levels_seen(std::size_t slot) const {
  if (given_.contains(slot) && given_.at(slot).text) return given_.at(slot).text;
  for (const auto& [name, made] : data_.made()) {
    if (made.value.text && made.first_slot == slot) return made.value.text;
  }
  const Node column = data_.read(slot, graph_);
  if (column->is_logical) return compiler::counting_levels(2);
  return levels_.contains(column) ? levels_.at(column) : nullptr;
}

compiler::LevelsPointer MethodScope::levels_of(Node column) {
  check_factor(column);
  if (!levels_.contains(column)) levels_[column] = computed_levels(column);
  return levels_[column];
}

Node MethodScope::where_missing(Node value) const {
  Node is_missing;
  for (const Node part : graph::reachable({&value, 1})) {
    if (part->kind != graph::Kind::column || part->extent != per_row || !may_miss(part)) continue;
    const Node lacks = graph::lacks_value(part);
    is_missing = is_missing ? either(is_missing, lacks) : lacks;
  }
  return is_missing;
}

bool MethodScope::holds_in_some_row(Node condition) {
  const Slots slots = slots_in({&condition, 1});
  if (kept_.size() == 0 || (!slots.empty() && *slots.rbegin() >= data_.slots().size()))
    return false;
  const TrialRows rows(data_, slots, kept_);
  graph::Evaluator evaluator(rows.data(), 0);
  graph::Tape& count = evaluator.compile(Nodes{reduce(graph::Kind::sum, condition)});
  count.run();
  return count.number(0) > 0;
}

void MethodScope::check_condition(Node condition, const Name& code) {
  if (kept_.size() == 0 || !checked_conditions_.insert(condition).second) return;
  const auto is_logical = [](double x) { return x == 0 || x == 1; };
  if (levels_.contains(condition) && levels_.at(condition) &&
      std::ranges::all_of(levels_.at(condition)->numbers, is_logical)) {
    return;
  }
  const Slots slots = slots_in({&condition, 1});
  // Later slots belong to resamples, whose code has been checked on the rows themselves.
  if (!slots.empty() && *slots.rbegin() >= data_.slots().size()) return;
  const TrialRows rows(data_, slots, kept_);
  require_zero_or_one(condition, code, rows.data());
}

/// A column that depends on no random number is the same in every replication, so its levels are
/// read from the first replication. Null for a column that is random or depends on parameters.
compiler::LevelsPointer MethodScope::computed_levels(Node column) const {
  if (column->has_parameters()) return nullptr;
  // A resample's frequencies come after the last slot. Its levels are those of the rows themselves.
  column = graph::substitute({&column, 1}, [this](Node node) {
    return node == graph_.column(data_.slots().size()) ? frequencies_ : Node();
  })[0];
  const Slots slots = slots_in({&column, 1});
  // A slot beyond the data's is that of a random effect.
  const auto is_random = [&](std::size_t slot) {
    return slot >= data_.slots().size() || data_.slots()[slot]->is_random;
  };
  if (std::ranges::any_of(slots, is_random)) return nullptr;
  if (kept_.size() == 0) return compiler::counting_levels(1);

  const Population* const population = data_.population();
  if (population != nullptr && is_given(column) &&
      column->index == Population::cluster_column(data_.table()))
    return compiler::counting_levels(population->size());
  // What follows from the table takes its levels from the whole population.
  const bool is_of_population = population != nullptr && !data_.given_behind(slots).empty();
  const RowList all(data_.table_rows().size());
  graph::RowChoice choice = row_choice(data_, slots, is_of_population ? all : kept_);
  if (choice.flag_slot && data_.slots()[*choice.flag_slot]->is_random) choice.flag_slot.reset();
  const TrialRows rows(
      data_, choice, slots,
      is_of_population ? DataGenerator::Rows::population : DataGenerator::Rows::sample);
  graph::Evaluator evaluator(rows.data(), 0);
  graph::Tape& tape = evaluator.compile(Nodes{broadcast(column, per_row)});
  tape.run();
  const compiler::LevelsPointer levels = levels_among(tape.result(0), RowList(rows.data().rows));
  return levels->numbers.empty() ? compiler::counting_levels(1) : levels;
}

}  // namespace thetahat::scenario
