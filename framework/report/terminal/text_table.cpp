#include "report/terminal/text_table.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

constexpr std::size_t widest_cell = 80;

bool in_caption(const TextTable::Column& column) {
  return column.heading.role == TextTable::Role::context && !column.varies;
}

/// `continues` says of each row whether its labels so far are those of the row above.
void blank_repeats(std::vector<std::string>& labels, std::vector<bool>& continues) {
  for (std::size_t row = labels.size(); row-- > 1;) {
    if (labels[row] != labels[row - 1]) continues[row] = false;
    if (continues[row]) labels[row].clear();
  }
}

}  // namespace

NumberParts::NumberParts(std::string_view cell) : whole(cell) {
  const std::size_t end = std::min(cell.find(" ("), cell.size());
  is_number = read_number(cell.substr(0, end)) &&
              (end == cell.size() ||
               (cell.ends_with(')') && read_number(cell.substr(end + 2, cell.size() - end - 3))));
  if (!is_number) return;
  const std::size_t point = std::min(cell.find_first_of(".e"), end);
  whole = cell.substr(0, point);
  fraction = cell.substr(point, end - point);
  error = cell.substr(std::min(end + 1, cell.size()));
}

bool TextTable::Column::has_numbers() const {
  return std::ranges::any_of(cells, [](const auto& cell) { return NumberParts(cell).is_number; });
}

TextTable::TextTable(const std::vector<Heading>& headings) {
  for (const Heading& heading : headings) {
    columns_.push_back({{text::printable(heading.text), heading.role}});
  }
}

void TextTable::add(const std::vector<std::string>& row) {
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    Column& column = columns_[place];
    if (rows_ >= most_rows && !in_caption(column)) continue;
    std::string cell = text::printable(row[place]);
    if (rows_ > 0 && cell != column.cells.front()) column.varies = true;
    if (rows_ >= most_rows) continue;
    column.cells.push_back(std::move(cell));
    column.flags.push_back(false);
  }
  ++rows_;
}

void TextTable::flag(std::string_view heading) {
  for (Column& column : columns_) {
    if (rows_ <= most_rows && !column.is_label() && column.heading.text == heading)
      column.flags.back() = true;
  }
}

std::string TextTable::caption() const {
  std::string settings;
  for (const Column& column : columns_) {
    if (!in_caption(column) || empty() || column.cells.front().empty()) continue;
    settings += (settings.empty() ? "" : ", ") + abridged(column.heading.text, widest_cell) +
                " = " + abridged(column.cells.front(), widest_cell);
  }
  return settings;
}

TextTable::View TextTable::view(std::size_t rows) const {
  rows = std::min<std::uint64_t>({rows, rows_, most_rows});
  View view{.rows = rows, .rows_left_out = rows_ - rows};
  std::vector<bool> continues(rows, true);
  for (Column column : columns_) {
    column.cells.resize(rows);
    column.flags.resize(rows);
    if (in_caption(column) || std::ranges::all_of(column.cells, &std::string::empty)) continue;
    if (column.is_label()) blank_repeats(column.cells, continues);
    column.heading.text = abridged(column.heading.text, widest_cell);
    for (std::string& cell : column.cells) cell = abridged(cell, widest_cell);
    view.columns.push_back(std::move(column));
  }
  return view;
}

void TextTable::print(std::ostream& out, std::string_view file) const {
  print_table(out, *this, file, Terminal::behind(out));
}

}  // namespace thetahat::report
