#include "input/data/table_body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <unordered_set>

#include "base/errors/input_error.hpp"
#include "input/data/summary_rows/summary_rows.hpp"

namespace thetahat::data {
namespace {

std::string advise_on_ragged(const Header& header, const Row& row, bool is_first) {
  if (row.width == header.width + 1 && row.cells.back().text.empty()) {
    return "remove the separator at the end of the row, or end every line with one, even the "
           "header";
  }
  if (is_first && row.width == header.width + 1 && header.separator == ' ') {
    return "name every column (in R, write the table with row.names = FALSE), and put quotes "
           "around a cell that has a space in it";
  }
  if (is_first) {
    return "give every column a name and a cell in each row, or set data.skip or data.separator "
           "if the header was misread";
  }
  if (row.width < header.width)
    return "write NA for a missing value, and remove notes under the table";
  return header.separator == ','
             ? "put quotes around a cell that has a comma in it, and write decimals with a point"
             : "put quotes around a cell that has the separator in it";
}

InputError ragged_row(const TableText& table, const Header& header, const Row& row, bool is_first) {
  const DataCell& culprit = row.cells[std::min(header.width, row.cells.size() - 1)];
  return {table.locate(culprit),
          fmt::format("this row has {} cell{}, but the header on line {} has {}{}", row.width,
                      row.width == 1 ? "" : "s", header.start.number, header.width,
                      header.has_row_names ? ", with the row names" : ""),
          advise_on_ragged(header, row, is_first)};
}

std::size_t count_lines(std::string_view text) {
  // A loop of fixed length is one that the compiler turns into vector code.
  constexpr std::size_t block = 128;
  std::size_t lines = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += text[i] == '\n' ? 1 : 0;
    lines += in_block;
  }
  return lines + std::ranges::count(text, '\n');
}

}  // namespace

std::size_t estimate_rows(const TableText& table) {
  const std::string_view text = table.file->text;
  return std::min(count_lines(text.substr(table.header.body.offset)),
                  text.size() / table.header.width);
}

std::vector<Stretch> cut_body(const TableText& table, std::size_t most) {
  const std::string_view text = table.file->text;
  const Header& header = table.header;
  constexpr std::size_t least_bytes = 1 << 20;
  const std::size_t bytes = text.size() - header.body.offset;
  const std::size_t count = std::min(most, bytes / least_bytes);
  std::vector<Stretch> stretches{{header.body, text.size()}};
  if (count < 2 || text.find('"', header.body.offset) != std::string_view::npos) return stretches;
  for (LineStart next = header.body; stretches.size() < count;) {
    const std::size_t wanted = header.body.offset + bytes / count * stretches.size();
    const std::size_t end = std::max(next.offset, text.find('\n', wanted - 1) + 1);
    next.number += count_lines(text.substr(next.offset, end - next.offset));
    next.offset = end;
    stretches.back().end = next.offset;
    stretches.push_back({next, text.size()});
  }
  return stretches;
}

void for_each_row(const TableText& table, const FileFormat& format, Stretch stretch,
                  const std::function<void(const Row&)>& visit) {
  const Header& header = table.header;
  const std::size_t end = table.file->text.size();
  RowReader reader = table.rows(stretch);
  std::size_t rows = 0;
  LineStart latest;
  while (const Row* row = reader.next()) {
    if (row->unclosed_quote) throw unclosed_quote_error({table.file, *row->unclosed_quote, 1});
    latest = row->start;
    if (row->width != header.width) {
      const bool is_last = table.rows({reader.position(), end}).next() == nullptr;
      if (is_last && !format.keeps_summary_rows) refuse_last_total(table, latest);
      throw ragged_row(table, header, *row, rows == 0);
    }
    if (++rows > most_rows) {
      throw InputError({table.file, row->start.offset, 1},
                       fmt::format("the file has more than {} rows", most_rows),
                       "use a sample, or count equal rows in a column named by data.weights");
    }
    visit(*row);
  }
  if (rows == 0) {
    throw InputError(header.names.front().where, "there are no rows under this header",
                     "check that the whole table was saved");
  }
  if (stretch.end == end && !format.keeps_summary_rows) refuse_last_total(table, latest);
}

void check_row_names(const TableText& table) {
  std::unordered_set<std::string> names;
  bool ends_in_separators = true;
  RowReader reader = table.rows(table.body());
  while (const Row* row = reader.next()) {
    if (row->unclosed_quote || row->width != table.header.width) return;  // for_each_row tells
    ends_in_separators &= row->cells.back().length == 0;
    const DataCell& name = row->cells[0];
    if (name.is_quoted() && names.emplace(name.text).second) continue;
    throw InputError(table.locate(name),
                     fmt::format("each row has one cell more than the header, but {} is no row "
                                 "name, as it is {}",
                                 quote(name.text), name.is_quoted() ? "repeated" : "not in quotes"),
                     "give every column a name");
  }
  if (!ends_in_separators) return;
  Header without = table.header;
  without.has_row_names = false;
  --without.width;
  throw ragged_row(table, without, *table.rows(table.body()).next(), true);
}

}  // namespace thetahat::data
