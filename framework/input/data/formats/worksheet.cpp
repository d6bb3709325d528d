#include "input/data/formats/worksheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "input/data/cell.hpp"
#include "input/data/dates.hpp"
#include "input/data/formats/stored_cells.hpp"

namespace thetahat::data {
namespace {

// The limits of the format.
constexpr std::size_t sheet_rows = 1'048'576, sheet_columns = 16'384;
constexpr std::size_t alphabet = 26;

/// "A" for 0, "AA" for 26.
std::string column_letters(std::size_t column) {
  const std::string before = column < alphabet ? "" : column_letters(column / alphabet - 1);
  return before + static_cast<char>('A' + column % alphabet);
}

/// Of a reference such as "B7", from 1; 0 if it has no letters.
std::size_t column_of_reference(std::string_view reference) {
  std::size_t column = 0;
  for (const char letter : reference) {
    if (letter < 'A' || letter > 'Z' || column > sheet_columns) break;
    column = alphabet * column + (letter - 'A' + 1);
  }
  return column;
}

double days_of_serial(double serial, bool counts_from_1904) {
  constexpr double serial_of_1970 = 25'569, serial_of_1970_from_1904 = 24'107;
  // Excel counts a 29 February 1900, which never was, as day 60.
  constexpr double false_leap_day = 60;
  if (counts_from_1904) return serial - serial_of_1970_from_1904;
  return serial - serial_of_1970 + (serial > 0 && serial < false_leap_day ? 1 : 0);
}

class SheetWriter {
 public:
  SheetWriter(const DataFile& file, const Workbook& workbook, const std::string& sheet)
      : file_(file), workbook_(workbook), sheet_(sheet) {}

  void open(const XmlElement& element) {
    is_in_data_ |= element.name == "sheetData";
    if (!is_in_data_) return;
    is_in_value_ = element.name == "v";
    inline_text_.open(element.name);
    if (element.name == "c") return open_cell(element);
    if (element.name == "row") return open_row(element);
    cell_.has_value |= is_in_value_;
    cell_.has_formula |= element.name == "f";
  }

  void close(std::string_view name) {
    is_in_value_ = false;
    inline_text_.close(name);
    if (is_in_data_ && name == "c") close_cell();
    is_in_data_ &= name != "sheetData";
  }

  void add(std::string_view piece) {
    if (is_in_value_) cell_.value += piece;
    inline_text_.add(piece);
  }

  /// Every row that is not blank gets a cell for each column.
  std::shared_ptr<const errors::SourceFile> finish() const {
    const std::string name = fmt::format("{}, sheet '{}'", file_.name, sheet_);
    if (workbook_.awaits_recalculation && has_zero_formula_ && !has_other_formula_) {
      errors::log_warning(
          text::printable(name + ": every formula has the stored value 0; if they were never "
                                 "computed, have a spreadsheet program recalculate and save it"));
    }
    std::size_t first = sheet_columns, last = 0, padding = 0;
    for (const FilledRow& row : rows_) {
      first = std::min(first, row.first_column);
      last = std::max(last, row.last_column);
    }
    for (const FilledRow& row : rows_) padding += row.first_column - first + last - row.last_column;
    check_size(padding);
    std::string text;
    text.reserve(cells_.size() + padding + row_);
    std::size_t start = 0, lines = 0;
    for (const FilledRow& row : rows_) {
      text.append(row.number - 1 - std::exchange(lines, row.number), '\n');
      text.append(row.first_column - first, stored_separator);
      text.append(cells_, start, row.end - start);
      text.append(last - row.last_column, stored_separator) += '\n';
      start = row.end;
    }
    const auto name_place = [first](std::string_view all, std::size_t offset) {
      const StoredPlace place = stored_place(all, offset);
      return fmt::format("cell {}{}", column_letters(first - 1 + place.column), place.line);
    };
    return std::make_shared<const errors::SourceFile>(
        errors::SourceFile{name, std::move(text), name_place});
  }

 private:
  /// Rows and columns count from 1.
  struct FilledRow {
    std::size_t number, first_column, last_column;
    std::size_t end;  ///< in `cells_`
  };
  struct OpenCell {
    std::string type, value;
    std::size_t style = 0;
    bool has_value = false, has_formula = false;
  };

  InputError fault(const std::string& what) const {
    return file_.damaged(fmt::format("in row {} of its sheet '{}', {}", row_, sheet_, what));
  }

  void check_size(std::size_t more) const {
    if (cells_.size() + more > most_unpacked_bytes) throw file_.too_large("save the table as CSV");
  }

  /// A row or cell without a reference follows the one before.
  void open_row(const XmlElement& element) {
    const std::size_t row =
        element["r"].empty() ? row_ + 1 : xml_number<std::size_t>(element["r"]).value_or(0);
    if (row <= row_ || row > sheet_rows) throw fault("the next row is out of order");
    row_ = row;
    column_ = 0;
  }

  void open_cell(const XmlElement& element) {
    const std::string_view reference = element["r"];
    const std::size_t column = reference.empty() ? column_ + 1 : column_of_reference(reference);
    if (row_ == 0 || column <= column_ || column > sheet_columns)
      throw fault("a cell is out of order");
    column_ = column;
    cell_ = {.type = std::string(element["t"]),
             .style = xml_number<std::size_t>(element["s"]).value_or(0)};
  }

  void close_cell() {
    written_.clear();
    write_value();
    if (written_.empty()) return;
    if (rows_.empty() || rows_.back().number != row_) {
      rows_.push_back({row_, column_, column_});
    } else if (column_ <= rows_.back().last_column) {
      throw fault("a cell is inside another");
    }
    FilledRow& row = rows_.back();
    check_size(written_.size() + column_ - row.last_column);
    cells_.append(column_ - row.last_column, stored_separator) += written_;
    row.last_column = column_;
    row.end = cells_.size();
  }

  void write_value() {
    const std::string& type = cell_.type;
    const std::string_view value = trim(cell_.value);
    if (type == "inlineStr") return write_text(inline_text_.take() + cell_.value);
    if (cell_.has_formula && !value.empty())
      (value == "0" ? has_zero_formula_ : has_other_formula_) = true;
    if (type == "str" && cell_.has_value) return write_text(unescape_cell_text(cell_.value));
    if (value.empty()) {
      if (cell_.has_formula) written_ = stored_uncomputed_formula;
    } else if (type.empty() || type == "n") {
      write_number(value);
    } else if (type == "s") {
      write_shared_string(value);
    } else if (type == "b") {
      write_text(value == "0" || value == "false" ? "FALSE" : "TRUE");
    } else if (type == "d") {
      const std::optional<double> days = days_since_1970(value);
      days&& value[2] != ':' ? write_stored_date(written_, *days, *days) : write_text(value);
    } else if (type == "e" && value.find_first_of("\"\t\r\n") == std::string_view::npos) {
      written_ = value;
    } else {
      throw fault("a cell has an unknown type");
    }
  }

  void write_text(std::string_view text) {
    if (!trim(text).empty()) write_stored_text(written_, text);
  }

  void write_shared_string(std::string_view value) {
    const std::vector<std::uint32_t>& starts = workbook_.string_starts;
    const std::size_t index = xml_number<std::size_t>(value).value_or(starts.size());
    if (index >= starts.size() - 1) throw fault("a cell's text is lost");
    write_text(std::string_view(workbook_.strings)
                   .substr(starts[index], starts[index + 1] - starts[index]));
  }

  void write_number(std::string_view value) {
    const std::optional<double> number = xml_number<double>(value);
    if (!number) throw fault("a number is written as " + quote(value));
    const CellStyle style =
        cell_.style < workbook_.styles.size() ? workbook_.styles[cell_.style] : CellStyle::number;
    if (std::isnan(*number)) {
      written_ = stored_missing;
    } else if (style == CellStyle::number) {
      write_stored_number(written_, *number);
    } else if (style == CellStyle::time_of_day && *number >= 0 && *number < 1) {
      write_text(iso_time(*number));
    } else {
      write_stored_date(written_, days_of_serial(*number, workbook_.counts_from_1904), *number);
    }
  }

  const DataFile& file_;
  const Workbook& workbook_;
  const std::string& sheet_;
  std::string cells_;  ///< of all the rows, each from its first cell that has a value to its last
  std::vector<FilledRow> rows_;
  std::size_t row_ = 0, column_ = 0;
  OpenCell cell_;
  RichText inline_text_;
  std::string written_;  ///< of the cell that is being closed
  bool is_in_data_ = false, is_in_value_ = false;
  bool has_zero_formula_ = false, has_other_formula_ = false;
};

}  // namespace

std::shared_ptr<const errors::SourceFile> worksheet_text(ZipArchive& archive,
                                                         const Workbook& workbook,
                                                         const Workbook::Sheet& sheet) {
  SheetWriter writer(archive.file(), workbook, sheet.name);
  read_xml_part(archive, sheet.part,
                {[&](const XmlElement& element) { writer.open(element); },
                 [&](std::string_view name) { writer.close(name); },
                 [&](std::string_view piece) { writer.add(piece); }});
  return writer.finish();
}

}  // namespace thetahat::data
