// Lines behind a '#', under the header.
#pragma once

#include <cstddef>
#include <vector>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// The offsets of the lines to leave out, of which it warns. There are none if most rows start with
/// a '#', as then it is part of their first cell. A missing value or a spreadsheet's error, such as
/// #N/A or #DIV/0!, is no comment, and nor is a cell of a text file that is in quotes.
std::vector<std::size_t> find_comment_lines(const TableText& table, const FileFormat& format);

}  // namespace thetahat::data
