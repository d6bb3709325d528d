#include "study/scenario/source_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "study/scenario/date_columns.hpp"
#include "study/scenario/estimator_options.hpp"
#include "study/scenario/factor_checks.hpp"
#include "study/scenario/names_read.hpp"

namespace thetahat::scenario {
namespace {

data::FileFormat format_of(const experiment::DataSource& source) {
  data::FileFormat format = source.format;
  // Levels such as "no" and "yes" would otherwise be read as 0 and 1.
  for (const experiment::LevelOrder& order : source.levels) {
    if (listed_levels(order)->numbers.empty()) format.text.push_back(order.column.text);
  }
  return format;
}

/// Puts `first` at the start of a text column's levels. Unlisted levels follow, since `where` may
/// yet drop their rows.
void reorder_levels(data::Column& column, const std::vector<std::string>& first) {
  std::vector<std::string> labels = first;
  std::map<std::string, double> place_of;
  for (const std::string& label : first) place_of.emplace(label, place_of.size());
  std::vector<double> places;
  for (const std::string& label : column.levels) {
    const auto [entry, is_new] = place_of.emplace(label, labels.size());
    if (is_new) labels.push_back(label);
    places.push_back(entry->second);
  }
  for (double& value : column.values) {
    if (!std::isnan(value)) value = places[static_cast<std::size_t>(value)];
  }
  column.levels = std::move(labels);
}

}  // namespace

compiler::LevelsPointer listed_levels(const experiment::LevelOrder& order) {
  compiler::Levels levels;
  for (const Name& level : order.levels) {
    levels.labels.push_back(level.text);
    double number = 0;
    const char* const end = level.text.data() + level.text.size();
    const auto [stop, error] = std::from_chars(level.text.data(), end, number);
    if (error == std::errc() && stop == end && std::isfinite(number)) {
      levels.numbers.push_back(number);
    }
  }
  if (levels.numbers.size() < levels.labels.size()) levels.numbers.clear();
  return std::make_shared<const compiler::Levels>(std::move(levels));
}

compiler::LevelsPointer listed_levels(const experiment::DataSource& source,
                                      const std::string& name) {
  for (const experiment::LevelOrder& order : source.levels) {
    if (order.column.text == name) return listed_levels(order);
  }
  return nullptr;
}

compiler::LevelsPointer levels_among(const double* values, const RowList& rows) {
  std::set<double> distinct;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!std::isnan(values[rows[i]])) distinct.insert(values[rows[i]]);
  }
  return compiler::number_levels({distinct.begin(), distinct.end()});
}

bool are_all_whole(std::span<const double> values) {
  return std::ranges::none_of(values, [](double value) { return value > std::floor(value); });
}

SourceTable::SourceTable(const experiment::Experiment& experiment,
                         const experiment::DataSource& source, const loader::Registry& registry)
    : source_(&source),
      folder_(experiment.folder),
      wanted_(wanted_columns(experiment, source, registry)) {
  wanted_.all = std::ranges::any_of(experiment.methods, [&](const experiment::MethodEntry& entry) {
    return takes_all_columns(entry.estimator, registry);
  });
  table_ = source.columns.value_or(data::Table());
  if (source.file) read_file(possible_labels(experiment, source, registry));
  for (const auto& [name, where] : date_columns(experiment, source, registry))
    add_days(name, where);
  listed_.resize(table_.columns.size());
  for (const experiment::LevelOrder& order : source.levels) apply(order);
  for (const std::optional<Name>* name : {&source.by, &source.cluster}) {
    if (const std::optional<std::size_t> place = *name ? find((*name)->text) : std::nullopt)
      check_factor(*place);
  }
  const std::string lines = hash_numbers(table_.lines);
  for (const data::Column& column : table_.columns) {
    std::string parts = column.name + '\0' + lines + hash_numbers(column.values);
    for (const std::string& label : column.levels) parts += '\0' + label;
    hashes_.push_back(numerics::hash_text(parts));
    has_missing_values_.push_back(
        std::ranges::any_of(column.values, [](double x) { return std::isnan(x); }));
  }
}

data::Table SourceTable::read(const data::FileFormat& format) const {
  const Name& file = source_->file.value();
  return read_table(folder_ / file.text, file.where, format, wanted_);
}

/// A name in square brackets is a column if the file has one, and otherwise an element's label.
void SourceTable::read_file(const NameSet& possible_labels) {
  table_ = read(format_of(*source_));
  const std::size_t labels = std::erase_if(wanted_.required, [&](const std::string& name) {
    return possible_labels.contains(name) && !find(name);
  });
  if (labels > 0) table_ = read(format_of(*source_));
}

/// A name that is also a constant's or a factor's is left for the compiler to refuse.
void SourceTable::add_days(const std::string& name, const Location& where) {
  const std::optional<std::size_t> place = find(name);
  if (!place || std::ranges::count(wanted_.required, name) == 0) return;
  const std::string rows_of = source_->file ? "'" + source_->file->text + "'" : "the data";
  table_.columns.push_back(days_column(table_, table_.columns[*place], where, rows_of));
}

void SourceTable::check_factor(Node node) const {
  if (node->kind == graph::Kind::column && node->index < table_.columns.size())
    check_factor(node->index);
}

void SourceTable::check_factor(std::size_t column) const {
  if (!source_->file || checked_factors_.contains(column)) return;
  refuse_two_spellings(table_.columns[column], *source_->file, [&] {
    data::FileFormat format = format_of(*source_);
    format.text.push_back(table_.columns[column].name);
    format.keeps_summary_rows = true;
    return read(format);
  });
  checked_factors_.insert(column);
}

void SourceTable::apply(const experiment::LevelOrder& order) {
  const std::optional<std::size_t> place = find(order.column.text);
  if (!place) return;
  check_factor(*place);
  data::Column& column = table_.columns[*place];
  const compiler::LevelsPointer levels = listed_levels(order);
  if (column.is_text) {
    reorder_levels(column, levels->labels);
  } else if (levels->numbers.empty()) {
    throw InputError(order.column.where,
                     fmt::format("'{}' holds numbers, but these levels are text", column.name),
                     "list the numbers that it takes");
  }
  listed_[*place] = column.is_text ? compiler::text_levels(levels->labels) : levels;
}

std::optional<std::size_t> SourceTable::find(const std::string& name) const {
  const auto found = std::ranges::find(table_.columns, name, &data::Column::name);
  if (found == table_.columns.end()) return std::nullopt;
  return found - table_.columns.begin();
}

std::vector<std::string> SourceTable::names() const {
  if (!table_.header.empty()) return table_.header;
  std::vector<std::string> all;
  for (const data::Column& column : table_.columns) all.push_back(column.name);
  return all;
}

compiler::Value SourceTable::value(std::size_t column, const RowList& rows, Graph& graph) const {
  const data::Column& cells = table_.columns[column];
  refuse_numbers_with_signs(cells);
  compiler::Value value = compiler::Value::of(graph.column(column));
  if (listed_[column]) require_listed(column, rows);
  if (!cells.is_text) {
    value.listed = listed_[column];
    return value;
  }
  value.text = listed_[column] ? listed_[column] : compiler::text_levels(cells.levels);
  if (listed_[column]) return value;

  std::vector<std::string> present;
  const compiler::LevelsPointer places = levels_among(cells.values.data(), rows);
  for (const double place : places->numbers) {
    present.push_back(cells.levels[static_cast<std::size_t>(place)]);
  }
  return present.empty() ? value : recoded(value, compiler::text_levels(std::move(present)));
}

void SourceTable::require_listed(std::size_t column, const RowList& rows) const {
  const data::Column& cells = table_.columns[column];
  const compiler::Levels& levels = *listed_[column];
  const std::set<double> numbers(levels.numbers.begin(), levels.numbers.end());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double value = cells.values[rows[i]];
    if (std::isnan(value) ||
        (cells.is_text ? value < std::ssize(levels.labels) : numbers.contains(value))) {
      continue;
    }
    const auto order =
        std::ranges::find(source_->levels, cells.name,
                          [](const experiment::LevelOrder& each) { return each.column.text; });
    throw InputError(order->column.where,
                     fmt::format("'{}' is '{}' on {} of the data, which is not among its levels",
                                 cells.name, describe_cell(column, value), describe_row(rows[i])),
                     "add it to the list, or leave such rows out with 'where'");
  }
}

const data::Table& SourceTable::read_other(const std::filesystem::path& folder, const Name& file,
                                           const data::FileFormat& format,
                                           const data::WantedColumns& wanted) const {
  if (!others_.contains(wanted.required)) {
    others_[wanted.required] = read_table(folder / file.text, file.where, format, wanted);
  }
  return others_.at(wanted.required);
}

std::string SourceTable::describe_cell(std::size_t column, double value) const {
  const data::Column& cells = table_.columns[column];
  return cells.is_text ? cells.levels[static_cast<std::size_t>(value)]
                       : text::shortest(value + 0.0);
}

}  // namespace thetahat::scenario
