#pragma once

#include <string_view>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// The sheet of a workbook that the format names, or else the one that has the required columns, or
/// the most of them. Throws an InputError if several have them all.
TableText choose_sheet(const DataFile& file, std::string_view bytes, const FileFormat& format,
                       const WantedColumns& wanted);

}  // namespace thetahat::data
