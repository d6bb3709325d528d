#include "input/data/header.hpp"

#include <algorithm>

#include "base/text/unicode.hpp"

namespace thetahat::data {
namespace {

/// R's write.table quotes every name, and starts each row with one more cell, also in quotes.
bool has_row_names_under(const Row& names, std::string_view text, const Header& header) {
  if (!std::ranges::all_of(names.cells, &DataCell::is_quoted)) return false;
  RowReader reader = trial_reader(text, header.body, header.separator);
  const Row* row = reader.next();
  return row != nullptr && !row->unclosed_quote && row->width == header.width + 1 &&
         row->cells[0].is_quoted();
}

}  // namespace

RowReader trial_reader(std::string_view text, LineStart start, char separator) {
  constexpr std::size_t trial_lines = 50;
  std::size_t end = start.offset;
  for (std::size_t i = 0; i < trial_lines && end < text.size(); ++i) end = text.find('\n', end) + 1;
  return {text.substr(0, end), separator, start};
}

std::optional<Header> header_at(const std::shared_ptr<const errors::SourceFile>& file,
                                LineStart line, char separator) {
  RowReader reader = trial_reader(file->text, line, separator);
  const Row* row = reader.read_row();
  if (row == nullptr || row->unclosed_quote) return std::nullopt;
  Header header{{}, row->width, separator, line, reader.position()};
  if (has_row_names_under(*row, file->text, header)) {
    header.has_row_names = true;
    header.names.push_back({"", {file, line.offset, 0}});
    ++header.width;
  }
  for (const DataCell& cell : row->cells)
    header.names.push_back({text::nfc(cell.text), {file, cell.offset, cell.length}});
  return header;
}

}  // namespace thetahat::data
