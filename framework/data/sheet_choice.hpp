#pragma once

#include <string_view>

#include "data/read_table.hpp"
#include "data/table_text.hpp"

namespace thetahat {

/// The sheet of a workbook that the format names, or else the one that has the required columns, or
/// the most of them. Throws an InputError if several have them all.
TableText choose_sheet(const DataFile& file, std::string_view bytes, const FileFormat& format,
                       const WantedColumns& wanted);

}  // namespace thetahat
