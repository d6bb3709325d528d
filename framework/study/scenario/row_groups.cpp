#include "study/scenario/row_groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "study/scenario/conditions.hpp"
#include "study/scenario/names_read.hpp"

namespace thetahat::scenario {
namespace {

/// The scope of `where`, which sees every level of a column, listed or not.
class ConditionScope final : public ValueScope {
 public:
  /// `is_counted` is true in the rows of `data` that `where` judges.
  ConditionScope(const SourceTable& table, const ScenarioValues& values, const graph::DataSet& data,
                 Node is_counted)
      : ValueScope(values, *is_counted->graph),
        table_(table),
        data_(data),
        is_counted_(is_counted) {}

  void check_condition(Node condition, const Name& code) override {
    require_zero_or_one(select(is_counted_, condition, 0), code, data_);
  }

  std::optional<compiler::Value> find(const Name& name) override {
    const std::optional<std::size_t> place = table_.find(name.text);
    if (!place) return ValueScope::find(name);
    refuse_clash(name);
    const data::Column& column = table_.columns()[*place];
    return compiler::Value{.nodes = {graph_.column(*place)},
                           .text = column.is_text ? compiler::text_levels(column.levels) : nullptr};
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all = table_.names();
    for (const std::string& name : values_.names()) all.push_back(name);
    return all;
  }

 private:
  const SourceTable& table_;
  const graph::DataSet& data_;
  Node is_counted_;
};

std::shared_ptr<const RowGroup> make_group(std::string label, RowList rows) {
  std::string bytes = std::to_string(rows.size());
  for (std::size_t i = 0; i < rows.size() && !rows.is_all(); ++i) {
    const auto row = static_cast<std::uint32_t>(rows[i]);
    bytes.append(reinterpret_cast<const char*>(&row), sizeof row);
  }
  return std::make_shared<const RowGroup>(
      RowGroup{std::move(label), std::move(rows), numerics::hash_text(bytes)});
}

graph::Rows rows_with_weights(const SourceTable& table, std::size_t column, Node is_counted) {
  Graph& graph = *is_counted->graph;
  const Node weights = weigh(is_counted, graph.column(column));
  return {graph, weights, are_all_whole(table.columns()[column].values) ? weights : is_counted};
}

}  // namespace

Node as_condition(const compiler::Value& condition, const language::Expression& code,
                  const graph::MayMiss& may_miss) {
  if (!condition.is_single()) {
    throw InputError(code.where, "'where' must be one condition for each row, not an array");
  }
  const Node value = condition.nodes[0];
  const Node holds = both(value, equal(value, value));
  const Node is_missing = graph::where_missing({&value, 1}, may_miss);
  return broadcast(is_missing ? both(holds, negation(is_missing)) : holds, per_row);
}

void warn_of_missing(const std::string& who, std::size_t dropped, std::size_t rows,
                     const std::vector<std::string>& columns) {
  if (dropped == 0) return;
  errors::log_warning(
      text::printable(fmt::format("{} leaves out {} of {} rows, where {} is missing", who, dropped,
                                  rows, text::list_of(columns, "or"))));
}

const RowGroups& RowGrouper::at(const ScenarioValues& values) {
  if (const auto known = by_values_.find(values.canonical(values_read_));
      known != by_values_.end()) {
    return known->second;
  }
  const experiment::DataSource& source = table_.source();
  const bool filters = source.condition && !source.rows && !condition_is_simulated(source);
  const RowList rows = filters ? rows_where(*source.condition, values) : weighted_rows();
  return by_values_[values.canonical(values_read_)] =
             source.by ? split(rows, *source.by) : RowGroups{make_group("", rows)};
}

std::optional<std::size_t> RowGrouper::weights() const {
  const std::optional<Name>& name = table_.source().weights;
  if (!name || names_made(table_.source()).contains(name->text)) return std::nullopt;
  const std::optional<std::size_t> place = table_.find(name->text);
  if (!place || table_.columns()[*place].is_text) return std::nullopt;
  const auto is_positive = [](double weight) { return weight > 0; };
  return std::ranges::any_of(table_.columns()[*place].values, is_positive) ? place : std::nullopt;
}

RowList RowGrouper::weighted_rows() const {
  RowList rows(table_.rows());
  if (const std::optional<std::size_t> place = weights())
    rows.keep_if([&](std::size_t row) { return table_.columns()[*place].values[row] != 0; });
  return rows;
}

RowList RowGrouper::rows_where(const language::Expression& condition,
                               const ScenarioValues& values) {
  Graph graph;
  graph::DataSet data{.rows = table_.rows(), .capacity = table_.rows()};
  for (const data::Column& column : table_.columns()) data.columns.push_back(column.values.data());

  NameSet names;
  collect_names(condition, names);
  const NameSet tested = names_tested_in(condition);
  std::vector<std::string> columns;
  Node is_complete = graph.constant(1);
  for (const std::string& name : names) {
    const std::optional<std::size_t> place = table_.find(name);
    if (!place || tested.contains(name)) continue;
    columns.push_back(name);
    is_complete = both(is_complete, equal(graph.column(*place), graph.column(*place)));
  }
  is_complete = broadcast(is_complete, per_row);

  const std::optional<std::size_t> weight = weights();
  const Node is_counted = weight ? both(is_complete, less(0, graph.column(*weight))) : is_complete;

  ConditionScope scope(table_, values, data, is_counted);
  compiler::Compiler compiler(graph, registry_, scope);
  compiler.set_rows(weight ? rows_with_weights(table_, *weight, is_counted)
                           : graph::Rows(graph, is_counted));
  const Node holds = as_condition(compiler.numbers(condition), condition, [&](Node column) {
    return tested.contains(table_.columns()[column->index].name);
  });
  values_read_ = scope.values_read();
  RowList rows = weighted_rows();
  const std::size_t all = rows.size();
  if (all == 0) return rows;

  graph::Evaluator evaluator(data, 0);
  graph::Tape& tape = evaluator.compile(Nodes{is_complete, holds});
  tape.run();
  rows.keep_if([&](std::size_t row) { return tape.result(0)[row] != 0; });
  warn_of_missing("'where'", all - rows.size(), all, columns);
  rows.keep_if([&](std::size_t row) { return tape.result(1)[row] != 0; });
  if (rows.size() == 0) {
    const std::string point = values.canonical(values_read_);
    throw InputError(condition.where,
                     "'where' keeps no row" + (point.empty() ? "" : " at " + point),
                     "check the condition against the data");
  }
  return rows;
}

RowGroups RowGrouper::split(const RowList& rows, const Name& by) const {
  const std::optional<std::size_t> place = table_.find(by.text);
  if (!place) {
    const bool simulates = !table_.source().simulate.empty();
    throw InputError(by.where, fmt::format("'by' needs a given column, and '{}' is none", by.text),
                     simulates ? "to fit simulated groups apart, make the group a factor"
                               : text::suggest(by.text, table_.names()));
  }
  if (rows.size() == 0) return {make_group("", rows)};
  Graph unused;
  table_.value(*place, rows, unused);  // Throws for an unlisted level.

  const numerics::Buffer& values = table_.columns()[*place].values;
  std::map<double, std::vector<std::uint32_t>> members;
  std::size_t dropped = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isnan(values[rows[i]])) {
      ++dropped;
    } else {
      members[values[rows[i]]].push_back(rows[i]);
    }
  }
  warn_of_missing("'by'", dropped, rows.size(), {by.text});
  if (members.empty())
    throw InputError(by.where, fmt::format("'{}' is missing in every row", by.text));

  const compiler::LevelsPointer& listed = table_.listed(*place);
  const compiler::LevelsPointer order =
      listed && !listed->numbers.empty() ? listed : levels_among(values.data(), rows);
  RowGroups groups;
  for (const double level : order->numbers) {
    if (!members.contains(level)) continue;
    groups.push_back(
        make_group(table_.describe_cell(*place, level), RowList(std::move(members[level]))));
  }
  return groups;
}

}  // namespace thetahat::scenario
