#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/text/unicode.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;

bool is_missing(const Setting& cell) { return cell.kind == Kind::real && std::isnan(cell.number); }

std::string type_of(const Setting& cell) {
  if (cell.is_number()) return "a number";
  if (cell.kind == Kind::boolean) return "true or false";
  if (cell.kind != Kind::text) refuse(cell, "a number, true or false, or text");
  return "text";
}

/// The first cell that is not missing sets the type of the rest.
void check_one_type(const std::vector<Setting>& cells) {
  std::string type;
  for (const Setting& cell : cells) {
    if (is_missing(cell)) continue;
    if (type.empty()) type = type_of(cell);
    if (type_of(cell) == type) continue;
    refuse(cell, type + " like those before it", "write nan, without quotes, for a missing value");
  }
}

std::vector<std::string> levels_of(const std::vector<Setting>& cells) {
  std::vector<std::string> levels;
  for (const Setting& cell : cells) {
    if (cell.kind == Kind::text) levels.push_back(text::nfc(cell.text));
  }
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  return levels;
}

data::Column read_column(const Setting& list) {
  const std::vector<Setting>& cells = some_items_of(list);
  check_one_type(cells);
  data::Column column{.name = list.key.text, .levels = levels_of(cells)};
  column.is_text = !column.levels.empty();
  for (const Setting& cell : cells) {
    const auto place =
        std::ranges::lower_bound(column.levels, text::nfc(cell.text)) - column.levels.begin();
    column.values.push_back(cell.kind == Kind::text ? static_cast<double>(place) : cell.number);
  }
  return column;
}

}  // namespace

data::Table read_inline_columns(const Setting& columns) {
  const std::vector<Setting>& lists = entries_of(columns);
  if (lists.empty() || lists.size() > data::most_columns) {
    throw InputError(columns.where,
                     fmt::format("'columns' has {} columns, but needs from 1 to {}", lists.size(),
                                 data::most_columns),
                     "write them as columns = { x = [1.5, 2], group = [\"a\", \"b\"] }");
  }
  data::Table table{.rows = items_of(lists.front()).size()};
  for (const Setting& list : lists) {
    table.columns.push_back(read_column(list));
    table.header.push_back(list.key.text);
    if (list.children.size() == table.rows) continue;
    throw InputError(list.key.where,
                     fmt::format("the column '{}' has length {}, but '{}' has length {}",
                                 list.key.text, list.children.size(), table.header[0], table.rows),
                     "give each column a value for every row; nan is a missing value");
  }
  return table;
}

}  // namespace thetahat::experiment
