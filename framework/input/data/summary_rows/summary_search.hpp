// Which row, if any, holds the sums or the means of other rows. docs/data.md states the rule.
#pragma once

#include <optional>

#include "input/data/summary_rows/block_sums.hpp"
#include "input/data/summary_rows/row_outlines.hpp"

namespace thetahat::data {

/// How many rows at a table's end may be summaries and notes.
inline constexpr std::size_t footer_rows = 8;

struct SummaryRow {
  RowBlock block;
  SummaryKind kind;
};

/// The first such row.
std::optional<SummaryRow> find_summary_row(const RowOutlines& table);

}  // namespace thetahat::data
