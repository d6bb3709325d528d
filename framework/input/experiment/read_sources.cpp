#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string_view>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/experiment/keys.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;

/// Text, or a number in its shortest form, as it would stand in a data file.
Name as_cell(const Setting& setting) {
  const bool numeric = setting.is_number() || setting.kind == Kind::boolean;
  return numeric ? Name{text::shortest(setting.number), setting.where} : as_level(setting);
}

std::vector<std::string> read_cells(const Setting& list) {
  std::vector<std::string> cells;
  for (const Setting& item : items_of(list)) cells.push_back(as_cell(item).text);
  return cells;
}

char read_separator(const Setting& setting) {
  const std::string text = as_text(setting).text;
  const bool is_sign =
      text.size() == 1 && text != "\"" && std::ispunct(static_cast<unsigned char>(text[0])) != 0;
  if (is_sign || text == " " || text == "\t") return text[0];
  throw InputError(setting.where, "'separator' must be one punctuation mark, a tab or a space",
                   R"(write ",", ";", "|", "\t" for a tab, or " " for runs of spaces)");
}

char read_decimal(const Setting& setting) {
  const std::string text = as_text(setting).text;
  if (text == "." || text == ",") return text[0];
  throw InputError(setting.where, R"('decimal' must be "." or ",")");
}

bool read_keeps_summary_rows(const Setting& setting) {
  const std::string text = as_text(setting).text;
  if (text == "keep" || text == "refuse") return text == "keep";
  throw InputError(setting.where, R"('summary_rows' must be "keep" or "refuse")");
}

data::FileFormat read_format(const Setting& data) {
  data::FileFormat format;
  for (const Setting& entry : data.children) {
    if (std::ranges::count(keys::file_format, entry.key.text) > 0) format.keys.push_back(entry.key);
  }
  if (const Setting* sheet = data.find("sheet")) format.sheet = as_cell(*sheet).text;
  if (const Setting* rule = data.find("summary_rows"))
    format.keeps_summary_rows = read_keeps_summary_rows(*rule);
  if (const Setting* encoding = data.find("encoding")) format.encoding = as_name(*encoding).text;
  if (const Setting* mark = data.find("separator")) format.separator = read_separator(*mark);
  if (const Setting* mark = data.find("decimal")) format.decimal = read_decimal(*mark);
  if (const Setting* skip = data.find("skip")) format.skip = as_count(*skip, 0);
  if (const Setting* missing = data.find("missing")) format.missing = read_cells(*missing);
  if (const Setting* text = data.find("text")) {
    for (const Setting& name : items_of(*text)) format.text.push_back(as_name(name).text);
  }
  return format;
}

language::Expression read_rows(const Setting& rows) {
  if (rows.kind != Kind::text) as_count(rows, 1, data::most_rows);
  return as_expression(rows);
}

std::vector<LevelOrder> read_level_orders(const Setting& table) {
  std::vector<LevelOrder> orders;
  for (const Setting& column : entries_of(table)) {
    LevelOrder order{.column = column.key};
    for (const Setting& level : some_items_of(column)) order.levels.push_back(as_cell(level));
    refuse_repeats(order.levels, "level");
    orders.push_back(std::move(order));
  }
  return orders;
}

bool is_one_of(const Setting& entry, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, entry.key.text) != keys.end();
}

/// Exactly one key gives the rows.
void check_origin_of_rows(const Setting& data) {
  const Setting* origin = nullptr;
  for (const Setting& entry : data.children) {
    if (!is_one_of(entry, {"file", "columns", "rows"})) continue;
    if (origin != nullptr) {
      throw InputError(entry.key.where,
                       fmt::format("'{}' cannot go with '{}'", entry.key.text, origin->key.text),
                       "the rows come from just one of 'file', 'columns' and 'rows'");
    }
    origin = &entry;
  }
  if (origin != nullptr) return;
  if (const Setting* simulate = data.find("simulate")) {
    throw InputError(simulate->key.where, "'simulate' needs to know how many rows to make",
                     "add rows = 100, or a 'file' or 'columns' whose rows it extends");
  }
  throw InputError(data.where, "there are no data here",
                   "add a 'file', or 'columns', or 'rows' and 'simulate'");
}

DataSource read_source(const Setting& data) {
  check_keys(data, keys::data);
  check_origin_of_rows(data);
  DataSource source{.where = data.where};
  if (const Setting* name = data.find("name")) source.name = as_name(*name).text;
  if (const Setting* file = data.find("file")) source.file = as_nonempty_text(*file);
  source.format = read_file_format(data);
  if (const Setting* columns = data.find("columns")) source.columns = read_inline_columns(*columns);
  if (const Setting* rows = data.find("rows")) source.rows = read_rows(*rows);
  if (const Setting* sample = data.find("sample")) {
    if (source.rows)
      throw InputError(sample->key.where, "'sample' draws from given rows, and these are simulated",
                       "remove it, or give a 'file' or 'columns' in place of 'rows'");
    source.sample = read_rows(*sample);
  }
  if (const Setting* draw = data.find("draw")) source.draw = as_statements(*draw);
  if (const Setting* simulate = data.find("simulate")) source.simulate = as_statements(*simulate);
  if (const Setting* where = data.find("where")) source.condition = as_expression(*where);
  if (const Setting* cluster = data.find("cluster")) source.cluster = as_name(*cluster);
  if (const Setting* by = data.find("by")) source.by = as_name(*by);
  if (const Setting* weights = data.find("weights")) source.weights = as_name(*weights);
  if (const Setting* levels = data.find("levels")) source.levels = read_level_orders(*levels);
  return source;
}

}  // namespace

data::FileFormat read_file_format(const Setting& table) {
  if (table.find("file") != nullptr) return read_format(table);
  for (const Setting& entry : table.children) {
    if (std::ranges::count(keys::file_format, entry.key.text) == 0) continue;
    throw InputError(
        entry.key.where,
        fmt::format("'{}' says how to read a file, but there is no 'file'", entry.key.text),
        "remove it");
  }
  return {};
}

std::vector<DataSource> read_sources(const Setting& data) {
  if (data.kind == Kind::table) return {read_source(data)};
  if (data.kind != Kind::list) {
    refuse(data, "a table", "write [data], and under it a line like file = \"heights.csv\"");
  }
  std::vector<DataSource> sources;
  std::vector<Name> names;
  for (const Setting& entry : data.children) {
    sources.push_back(read_source(entry));
    if (const Setting* name = entry.find("name")) {
      names.push_back(as_name(*name));
    } else if (data.children.size() > 1) {
      throw InputError(entry.where, "this data source has no name",
                       "where there are several, add name = \"...\" to each");
    }
  }
  refuse_repeats(names, "data source's name");
  return sources;
}

}  // namespace thetahat::experiment
