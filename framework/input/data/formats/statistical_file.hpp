// The files of Stata, SPSS and SAS, read by ReadStat.
#pragma once

#include <string_view>

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// As stored_cells.hpp describes, under a line of names. Throws an InputError.
TableText read_statistical_file(const DataFile& file, FileKind kind, std::string_view bytes,
                                const FileFormat& format);

}  // namespace thetahat::data
