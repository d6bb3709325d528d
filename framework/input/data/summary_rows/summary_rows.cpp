#include "input/data/summary_rows/summary_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "input/data/formats/stored_cells.hpp"
#include "input/data/summary_rows/summary_search.hpp"

namespace thetahat::data {
namespace {

bool says_total(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  const std::string word = fold(text);
  return word == "total" || word == "totals" || word == "grand total";
}

bool is_said_above(const TableText& table, const Row& row, std::size_t column) {
  const std::string label = fold(row.cells[column].text);
  RowReader reader = table.rows({table.header.body, row.start.offset});
  while (const Row* above = reader.next()) {
    if (fold(above->cells[column].text) == label) return true;
  }
  return false;
}

InputError summary_error(const Location& where, const std::string& what) {
  return {where, what + ", so it would count the others twice",
          R"(remove the row; if it is an observation, set data.summary_rows = "keep")"};
}

}  // namespace

/// The label is the row's first word. After a number, a word that is also found above it is just a
/// level, as "total" is beside "partial".
void refuse_last_total(const TableText& table, LineStart last) {
  RowReader reader = table.rows({last, table.file->text.size()});
  const Row& row = *reader.next();
  const auto is_filled = [&](const DataCell& cell) {
    return !cell.text.empty() && !(table.has_stored_cells() && cell.text == stored_missing);
  };
  const auto label = std::ranges::find_if(
      row.cells, [&](const DataCell& cell) { return is_filled(cell) && !is_numeral(cell.text); });
  const std::size_t column = label - row.cells.begin();
  if (label == row.cells.end() || column >= table.header.width) return;
  if (!says_total(label->text) || table.listed_as_text[column]) return;
  const bool follows_number = std::any_of(row.cells.begin(), label, is_filled);
  if (follows_number && is_said_above(table, row, column)) return;
  throw summary_error(table.locate(*label), "the last row is labelled " + quote(label->text));
}

void refuse_summary_rows(const TableText& table, const FileFormat& format,
                         std::span<const std::size_t> in_use) {
  const RowOutlines outlines = outline_rows(table, format, in_use, table.body());
  const std::optional<SummaryRow> summary = find_summary_row(outlines);
  if (!summary) return;
  const RowBlock& block = summary->block;
  const RowOutline& outline = outlines.rows[block.row];
  RowReader reader = table.rows({outline.start, table.file->text.size()});
  const DataCell& label = reader.next()->cells[outline.column];
  throw summary_error(
      table.locate(label),
      fmt::format("this row {}holds the {} of the {} rows {} it",
                  outline.label == 0 ? "" : "is labelled " + quote(label.text) + " and ",
                  summary->kind == SummaryKind::sum ? "sums" : "means", block.size(),
                  block.first < block.row ? "above" : "below"));
}

}  // namespace thetahat::data
