#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/input_error.hpp"
#include "input/data/cell.hpp"

struct csv_parser;

namespace thetahat::data {

/// The separator of a file with one column.
inline constexpr char no_separator = '\n';

struct LineStart {
  std::size_t offset = 0;
  std::uint32_t number = 1;
};

struct Row {
  LineStart start;
  std::size_t width = 0;        ///< the number of cells
  std::vector<DataCell> cells;  ///< all of them, unless they are more than a table may have
  /// The offset of a quote that opens a cell and does not close it. The row stops there.
  std::optional<std::size_t> unclosed_quote;
};

InputError unclosed_quote_error(const Location& quote);

/// Splits text into rows. Each line of the text, even the last, must end in '\n'. A '\r' in
/// quotes stands for a line end inside a cell that takes no line of the text.
class RowReader {
 public:
  /// A space as `separator` stands for runs of spaces and tabs.
  /// `left_out` has the offsets of lines that `next` passes over, in order.
  RowReader(std::string_view text, char separator, LineStart start,
            std::span<const std::size_t> left_out = {});

  /// The next row that is not blank, or null at the end. It lasts until the next call.
  const Row* next();

  /// The row that starts here, or null if it is blank. There must be a line left.
  const Row* read_row();
  void pass_line();

  /// Where the line after the last row starts.
  LineStart position() const { return position_; }

 private:
  bool row_is_blank() const;
  std::size_t skip_spaces(std::size_t at) const;
  std::size_t end_of_cell(std::size_t at) const;
  std::size_t read_plain_cell(std::size_t start, std::size_t passed);
  std::optional<std::size_t> read_quoted_cell(std::size_t start);
  DataCell& add_cell(std::string_view text, std::size_t offset, std::size_t length);

  std::string_view text_;
  char separator_;
  LineStart position_;
  std::span<const std::size_t> left_out_;
  Row row_;
  std::deque<std::string> unquoted_;  ///< holds the text of the row's quoted cells
  std::shared_ptr<csv_parser> parser_;
};

}  // namespace thetahat::data
