#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/errors/location.hpp"
#include "base/numerics/buffer.hpp"

namespace thetahat::data {

inline constexpr std::size_t most_rows = 100'000'000;
inline constexpr std::size_t most_columns = 10'000;
/// The most that a pipe may give, or a packed file hold.
inline constexpr std::size_t most_unpacked_bytes = 1'000'000'000;

/// Numbers, or text held as places in `levels`. A missing value is NaN.
struct Column {
  std::string name;  ///< as the experiment spells it
  numerics::Buffer values;
  bool is_text = false;
  /// Of a text column: its distinct values, sorted by bytes; value labels go by their codes.
  std::vector<std::string> levels;
  /// Of numbers from a file: a hash of how each is written, which tells 1.1 from 1.10.
  std::vector<std::uint8_t> spellings;
  /// Of text that `data.text` does not list, if it is numbers with % or a currency sign: one cell.
  std::optional<Name> number_with_sign;
  /// If it holds the days of `date(x)`, the name x.
  std::string days_of;
  bool has_value_labels = false;
};

/// The columns of a data source that an experiment uses.
struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;
  /// The line of a text file on which each row starts, or its row of a sheet, from 1. Otherwise it
  /// is empty, and rows go by their order.
  std::vector<std::uint32_t> lines;
  bool is_sheet = false;
  /// Every name in the header, used or not, for suggestions.
  std::vector<std::string> header;

  /// "line 13" of a text file, else "row 12".
  std::string describe_row(std::size_t row) const {
    return (lines.empty() || is_sheet ? "row " : "line ") +
           std::to_string(lines.empty() ? row + 1 : lines[row]);
  }
};

}  // namespace thetahat::data
