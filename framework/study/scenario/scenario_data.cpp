#include "study/scenario/scenario_data.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "base/numerics/special.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"
#include "study/scenario/conditions.hpp"
#include "study/scenario/data_sets.hpp"
#include "study/scenario/names_read.hpp"
#include "study/scenario/sampled_series.hpp"

namespace thetahat::scenario {
namespace {

class SimulatorScope final : public ValueScope {
 public:
  SimulatorScope(const ScenarioData& data, Graph& graph)
      : ValueScope(data.values(), graph), data_(data), table_(data.table()) {}

  std::optional<compiler::Value> find(const Name& name) override {
    const std::optional<std::size_t> column = table_.find(name.text);
    if (!column) return ValueScope::find(name);
    refuse_clash(name);
    return data_.given(*column, data_.table_rows(), graph_);
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all = table_.names();
    for (const std::string& name : values_.names()) all.push_back(name);
    return all;
  }

  void check_factor(Node column) const override { table_.check_factor(column); }

  compiler::LevelsPointer levels_listed_for(const std::string& name) const override {
    return listed_levels(table_.source(), name);
  }

  bool may_miss(Node column) const override { return data_.may_miss(column->index); }

  void check_condition(Node condition, const Name& code) override {
    conditions_.emplace(condition, code);
  }

  void note_missing_test(Node value, const Location& /*where*/) override {
    tested_.merge(slots_in({&value, 1}));
  }
  const Slots& tested() const { return tested_; }

  /// Judges the conditions by the first replication, once the rows and the stream are known.
  void check_conditions(const ScenarioData& data) const {
    constexpr std::size_t most_rows_checked = 1'000'000;
    if (conditions_.empty()) return;
    std::vector<numerics::Buffer> gathered;
    graph::DataSet given = given_rows(data, gathered);
    if (given.columns.empty())
      given.rows = given.capacity = std::min(given.rows, most_rows_checked);
    for (const auto& [condition, code] : conditions_) require_zero_or_one(condition, code, given);
  }

  using ValueScope::refuse_clash;

 private:
  const ScenarioData& data_;
  const SourceTable& table_;
  Slots tested_;
  std::map<Node, Name, graph::ById> conditions_;
};

}  // namespace

ScenarioData::ScenarioData(const experiment::Experiment& experiment,
                           const loader::Registry& registry, Scenario scenario, bool is_fresh)
    : scenario_(std::move(scenario)),
      values_(experiment, registry, scenario_.point),
      rows_(table_rows().size()) {
  for (std::size_t k = 0; k < table().columns().size(); ++k) slots_.push_back(graph_.column(k));

  SimulatorScope scope(*this, graph_);
  compiler::Compiler compiler(graph_, registry, scope);
  const model::Simulator simulator =
      model::compile_simulator(compiler, source().draw, source().simulate, is_fresh);
  const NameSet read_by_simulator = scope.values_read();
  for (const auto* list : {&simulator.drawn, &simulator.columns}) {
    for (const model::Simulated& simulated : *list) {
      scope.refuse_clash(simulated.name);
      add(simulated, list == &simulator.drawn);
    }
  }
  for (const experiment::LevelOrder& order : source().levels) list_levels(order);
  if (const auto& code = source().condition;
      code && (source().rows || condition_is_simulated(source()))) {
    condition_slot_ = slots_.size();
    slots_.push_back(as_condition(compiler.numbers(*code), *code,
                                  [this](Node column) { return may_miss(column->index); }));
  }
  tested_ = scope.tested();
  add_masks();
  values_read_ = scope.values_read();
  families_ = compiler.families();
  if (const std::optional<language::Expression>& code = source().rows)
    rows_ = count_rows(*code, registry);
  if (const std::optional<language::Expression>& code = source().sample)
    read_sample(*code, registry);

  label_coefficients(compiler.coefficients());
  find_true_values();
  identify(experiment.seed, read_by_simulator);
  if (!is_fresh) scope.check_conditions(*this);
  if (!experiment.predict || !experiment.predict->rows) return;
  const std::size_t fresh_rows = count_rows(*experiment.predict->rows, registry);
  identity_ += fmt::format("\nfresh={}", fresh_rows);
  if (is_fresh) rows_ = fresh_rows;
}

std::size_t ScenarioData::count_rows(const language::Expression& code,
                                     const loader::Registry& registry, const char* key) {
  ValueScope scope(values_, graph_);
  const std::size_t rows =
      compiler::Compiler(graph_, registry, scope).count(code, key, data::most_rows);
  values_read_.insert(scope.values_read().begin(), scope.values_read().end());
  return rows;
}

void ScenarioData::read_sample(const language::Expression& code, const loader::Registry& registry) {
  const std::size_t size = count_rows(code, registry, "'sample'");
  require_whole_series(slots_, *this, code.where);
  rows_ = population_.emplace(table(), table_rows(), are_weights_counts(), size).most_rows();
  if (rows_ <= data::most_rows) return;
  throw InputError(code.where, fmt::format("{} clusters may have {} rows", size, rows_),
                   fmt::format("the limit is {}", data::most_rows));
}

compiler::Value ScenarioData::given(std::size_t column, const RowList& rows, Graph& graph) const {
  if (column == Population::cluster_column(table()))
    return compiler::Value::of(graph.column(column));
  return table().value(column, rows, graph);
}

void ScenarioData::add_masks() {
  const auto has_gaps = [this](Node column) { return may_miss(column->index); };
  const auto is_tested = [&](Node column) {
    return has_gaps(column) && tested_.contains(column->index);
  };
  const std::size_t end = condition_slot_.value_or(slots_.size());
  // Most simulators make no missing value, which one pass over them all shows.
  if (!graph::where_missing(NodeSpan(slots_).subspan(table().columns().size()), has_gaps)) return;
  for (std::size_t slot = table().columns().size(); slot < end; ++slot) {
    const Node value = slots_[slot];
    const Node found = graph::where_missing({&value, 1}, has_gaps);
    if (!found || !value->is_vector()) continue;
    const Node mask = broadcast(found, per_row);
    const std::size_t place =
        std::find(slots_.begin() + static_cast<std::ptrdiff_t>(end), slots_.end(), mask) -
        slots_.begin();
    if (place == slots_.size()) slots_.push_back(mask);
    masks_[slot] = {place, value->is_logical,
                    !value->reads_other_rows && !graph::where_missing({&value, 1}, is_tested)};
    slots_[slot] = select(mask, not_a_number, value);
  }
}

bool ScenarioData::may_miss(std::size_t slot) const {
  return slot < table().columns().size() ? table().has_missing_values(slot) : masks_.contains(slot);
}

Node ScenarioData::missing_in(std::size_t slot, Graph& graph) const {
  if (!may_miss(slot)) return {};
  return masks_.contains(slot) ? read(masks_.at(slot).slot, graph)
                               : graph::lacks_value(graph.column(slot));
}

bool ScenarioData::has_ordered_levels(const std::string& name) const {
  const auto lists_it = [&](const experiment::LevelOrder& order) {
    return order.column.text == name;
  };
  const std::optional<std::size_t> given = table().find(name);
  return std::ranges::any_of(source().levels, lists_it) ||
         (given && table().columns()[*given].has_value_labels);
}

bool ScenarioData::misses_with_table(std::size_t slot) const {
  return !population_ && (!masks_.contains(slot) || masks_.at(slot).follows_table);
}

Slots ScenarioData::needed_behind(const Slots& slots) const {
  if (population_) return {};
  Slots within_row = slots;
  std::erase_if(within_row, [this](std::size_t slot) { return slots_[slot]->reads_other_rows; });
  Slots needed = given_behind(within_row);
  std::erase_if(needed, [&](std::size_t column) {
    return tested_.contains(column) && !slots.contains(column);
  });
  return needed;
}

Slots ScenarioData::with_masks(Slots slots) const {
  for (const auto& [slot, mask] : masks_) {
    if (slots.contains(slot)) slots.insert(mask.slot);
  }
  return slots;
}

bool ScenarioData::is_random() const {
  return population_ || std::ranges::any_of(slots_, [](Node slot) { return slot->is_random; });
}

bool ScenarioData::is_random(std::size_t slot) const {
  return slots_[slot]->is_random || (population_ && slots_[slot]->reads_rows);
}

void ScenarioData::add(const model::Simulated& simulated, bool is_drawn) {
  made_[simulated.name.text] = {simulated.value, slots_.size(), is_drawn, simulated.outcomes};
  for (const Node node : simulated.value.nodes) {
    slots_.push_back(is_drawn ? node : broadcast(node, per_row));
  }
}

/// Text levels that are listed for a column of numbers label 0, 1, 2, ...: a categorical's codes.
void ScenarioData::list_levels(const experiment::LevelOrder& order) {
  const Name& name = order.column;
  const auto found = made_.find(name.text);
  if (found == made_.end() || found->second.is_drawn) {
    if (table().find(name.text)) return;
    std::vector<std::string> columns = table().names();
    for (const auto& entry : made_) columns.push_back(entry.first);
    throw InputError(name.where, fmt::format("there is no column '{}'", name.text),
                     text::suggest(name.text, columns));
  }
  Made& made = found->second;
  const compiler::LevelsPointer listed = listed_levels(order);
  made.is_listed = true;
  if (!made.value.text && !listed->numbers.empty()) {
    made.levels = made.value.listed = listed;
    return;
  }
  const compiler::LevelsPointer labels = compiler::text_levels(listed->labels);
  if (made.value.text) made.value = recoded(made.value, labels);
  made.value.text = labels;
  made.value.listed = nullptr;
  made.levels = compiler::counting_levels(labels->labels.size());
  for (std::size_t i = 0; i < made.value.nodes.size(); ++i) {
    slots_[made.first_slot + i] = broadcast(made.value.nodes[i], per_row);
  }
}

void ScenarioData::label_coefficients(
    const std::map<std::string, compiler::LevelsPointer>& labels) {
  for (const auto& [name, of_array] : labels) {
    if (values_.is_users(name)) values_.label(name, of_array);
    const auto made = made_.find(name);
    if (made != made_.end() && made->second.is_drawn)
      made->second.value = with_labels(made->second.value, of_array);
  }
}

/// The true values are the values that `simulate` reads, and their dependencies. A method can count
/// the rows, so a dependency of `rows` is a true value only if `simulate` reads it directly.
void ScenarioData::find_true_values() {
  const auto values_in = [this](NameSet names) {
    std::erase_if(names, [this](const std::string& name) { return !values_.is_users(name); });
    return names;
  };
  NameSet read, in_rows;
  for (const language::Statement& statement : source().simulate)
    collect_names(statement.value, read);
  if (source().rows) collect_names(*source().rows, in_rows);
  if (source().sample) collect_names(*source().sample, in_rows);
  true_values_ = values_in(read);
  NameSet dependencies = values_.with_dependencies(true_values_);
  for (const std::string& name : values_.with_dependencies(values_in(in_rows))) {
    dependencies.erase(name);
  }
  true_values_.merge(dependencies);
  if (!values_.is_users("level")) true_values_.erase("level");
}

void ScenarioData::identify(std::uint64_t seed, const NameSet& read_by_simulator) {
  identity_ = fmt::format("seed={}\ndraw={}\nsimulate={}\nrows={}\ngroup={}\nvalues={}", seed,
                          canonical(source().draw), canonical(source().simulate), rows_,
                          scenario_.group->label, values_.canonical(read_by_simulator));
  if (population_) identity_ += fmt::format("\nsample={}", population_->size());
  stream_key_ = numerics::hash64(identity_);
  for (const std::optional<Name>* name : {&source().cluster, &source().weights}) {
    const std::optional<std::size_t> column =
        population_ && *name ? table().find((*name)->text) : std::nullopt;
    if (column)
      identity_ += fmt::format("\n{}={}", name == &source().cluster ? "clusters" : "weights",
                               table().hash(*column));
  }

  identity_ += "\n" + scenario_.group->hash;
  if (condition_slot_) {
    identity_ += "\nwhere=" + canonical(*source().condition) + values_.canonical(values_read_);
  }
  for (const experiment::LevelOrder& order : source().levels) {
    identity_ += "\nlevels=" + order.column.text;
    for (const Name& level : order.levels) identity_ += '\0' + level.text;
  }
}

Slots ScenarioData::given_behind(Slots slots) const {
  if (condition_slot_) slots.insert(*condition_slot_);
  Nodes roots;
  for (const std::size_t slot : slots) roots.push_back(slots_[slot]);
  Slots given;
  for (const Node node : graph::reachable(roots)) {
    if (node->kind == graph::Kind::column) given.insert(node->index);
  }
  return given;
}

bool ScenarioData::is_random_by_row(std::size_t slot) const {
  return std::ranges::any_of(graph::reachable({&slots_[slot], 1}), [](Node node) {
    const bool draws = node->kind == graph::Kind::uniform || node->kind == graph::Kind::normal ||
                       (node->kernel && node->kernel->is_random());
    return draws && node->is_vector();
  });
}

}  // namespace thetahat::scenario
