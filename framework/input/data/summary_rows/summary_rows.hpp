// Rows that sum a table up, and so are not observations. Each check throws an InputError.
#pragma once

#include <span>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// For the last row, which may be ragged: a label such as "Total" alone gives it away. The rows
/// above it must fit the header.
void refuse_last_total(const TableText& table, LineStart last);

/// For a row anywhere that holds the sums or means of others. Every row must fit the header.
void refuse_summary_rows(const TableText& table, const FileFormat& format,
                         std::span<const std::size_t> in_use);

}  // namespace thetahat::data
