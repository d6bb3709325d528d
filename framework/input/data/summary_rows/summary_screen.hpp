// The search for summary rows reads every cell, which would double the time that a large file
// takes. So such a file is screened first, by the columns that have been read anyway.
#pragma once

#include <span>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

inline constexpr std::size_t most_bytes_searched_outright = 1'000'000;
inline constexpr std::size_t rows_between_landmarks = 256;

/// Searches excerpts: the table's first and last rows, and blocks that a row sums in a column of
/// `read`. `landmarks` are the starts of some of the rows, in order and from the first.
bool may_have_summary_rows(const TableText& table, const FileFormat& format,
                           std::span<const std::size_t> in_use, const Table& read,
                           std::span<const LineStart> landmarks);

}  // namespace thetahat::data
