#include "input/data/comment_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "input/data/missing_values.hpp"

namespace thetahat::data {
namespace {

constexpr auto spreadsheet_errors = std::to_array<std::string_view>(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"});

/// Whether the '#' at `offset` starts a line, but for spaces and a workbook's quote.
bool starts_line(const TableText& table, std::size_t offset) {
  const std::string_view text = table.file->text;
  if (table.has_stored_cells()) return text.substr(0, offset).ends_with("\n\"");
  return text[text.find_last_not_of(table.header.separator == '\t' ? " " : " \t", offset - 1)] ==
         '\n';
}

/// The offset of the next '#' that starts a line.
std::size_t next_hash(const TableText& table, std::size_t from) {
  const std::string& text = table.file->text;
  std::size_t at = text.find('#', from);
  while (at != std::string::npos && !starts_line(table, at)) at = text.find('#', at + 1);
  return at;
}

void warn_of_comments(const TableText& table, const std::vector<std::string>& numbers) {
  const bool is_one = numbers.size() == 1;
  errors::log_warning(text::printable(fmt::format(
      "{}: {}{} {} left out, as {} with '#'", table.file->name,
      table.has_stored_cells() ? "row" : "line", is_one ? "" : "s",
      text::list_of(numbers) + (is_one ? " is" : " are"), is_one ? "it starts" : "they start")));
}

}  // namespace

std::vector<std::size_t> find_comment_lines(const TableText& table, const FileFormat& format) {
  std::size_t hash = next_hash(table, table.header.body.offset);
  if (hash == std::string::npos || table.header.separator == '#') return {};
  const MissingValues missing(format);
  std::vector<std::size_t> offsets;
  std::vector<std::string> numbers;
  std::size_t rows_behind_hash = 0, other_rows = 0;
  for (RowReader reader = table.rows(table.body());
       reader.position().offset < table.file->text.size();) {
    const LineStart line = reader.position();
    const std::size_t end = table.file->text.find('\n', line.offset) + 1;
    if (hash < line.offset) hash = next_hash(table, line.offset);
    if (hash < end) {
      // By itself, since a quote in a comment need not close.
      RowReader alone = table.rows({line, end});
      const Row& row = *alone.read_row();
      const std::string_view first = row.cells[0].text;
      if (!missing.has_word(first) && std::ranges::count(spreadsheet_errors, first) == 0) {
        offsets.push_back(line.offset);
        numbers.push_back(std::to_string(line.number));
        // A note has not the cells of a row. In a workbook, all but its first are empty.
        const bool is_note =
            row.width != table.header.width ||
            (row.width > 1 && std::ranges::all_of(std::span(row.cells).subspan(1),
                                                  &std::string_view::empty, &DataCell::text));
        rows_behind_hash += is_note ? 0 : 1;
        reader.pass_line();
        continue;
      }
    }
    other_rows += reader.read_row() != nullptr ? 1 : 0;
  }
  if (offsets.empty() || rows_behind_hash > other_rows) return {};
  warn_of_comments(table, numbers);
  return offsets;
}

}  // namespace thetahat::data
