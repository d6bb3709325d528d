// The files of Stata, SPSS and SAS, read by ReadStat.
#pragma once

#include <string_view>

#include "data/read_table.hpp"
#include "data/table_text.hpp"

namespace thetahat {

/// As stored_cells.hpp describes, under a line of names. Throws an InputError.
TableText read_statistical_file(const DataFile& file, FileKind kind, std::string_view bytes,
                                const FileFormat& format);

}  // namespace thetahat
