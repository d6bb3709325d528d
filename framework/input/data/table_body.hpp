#pragma once

#include <functional>
#include <vector>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// No fewer than there are, and never out of proportion to the file.
std::size_t estimate_rows(const TableText& table);

/// At most `most`, of about equal size and none small. A body with quotes is not cut, since a line
/// may end inside one.
std::vector<Stretch> cut_body(const TableText& table, std::size_t most);

/// Visits the rows of a stretch, each with a cell for every column. Throws an InputError for a
/// ragged row, an unclosed quote, no rows or too many, and a last row labelled Total.
void for_each_row(const TableText& table, const FileFormat& format, Stretch stretch,
                  const std::function<void(const Row&)>& visit);

/// Throws an InputError unless the cell that each row has more than the header is a row name.
void check_row_names(const TableText& table);

}  // namespace thetahat::data
