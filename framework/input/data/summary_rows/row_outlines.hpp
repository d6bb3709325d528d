// What the search for summary rows needs to know of a table: each row's label and its numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

enum class SummaryKind : std::uint8_t { none, sum, mean };

/// By a word in it such as Total, Summe or Average.
SummaryKind summary_named_in(std::string_view label);

/// A row's *label* is its cells that are neither numbers nor missing.
struct RowOutline {
  LineStart start;
  std::size_t label = 0;  ///< a hash; 0 if it has none
  std::size_t word = 0;   ///< a hash of the cell that names a summary; 0 if none does
  SummaryKind summary = SummaryKind::none;
  std::uint16_t column = 0;  ///< of that cell, else of the label's first
  bool is_listed = false;    ///< whether `data.text` lists that column
};

struct RowOutlines {
  std::vector<RowOutline> rows;
  /// Up to 32 columns that have numbers, with NaN for any other cell.
  std::vector<std::vector<double>> numbers;
};

/// The columns that are `in_use` come first among the numbers. Every row must fit the header.
RowOutlines outline_rows(const TableText& table, const FileFormat& format,
                         std::span<const std::size_t> in_use, Stretch stretch);

}  // namespace thetahat::data
