// A data frame as the packages for R and Python hand it over, with every bit of its numbers.
//
// Counts are 32-bit integers, numbers are doubles, both little-endian, and text is UTF-8 that ends
// in a zero byte. After the signature come the counts of rows and columns. Each column has its
// name, its kind (0 for numbers, 1 for text, 2 for a factor), the count of its levels, those
// levels, and a number for each row: the value, or the place of its level from 0, or NaN if it is
// missing.
#pragma once

#include <string_view>

#include "input/data/data_file.hpp"
#include "input/data/read_table.hpp"

namespace thetahat::data {

inline constexpr std::string_view frame_signature{"thetahat frame 1\0", 17};

/// As `read_table`. Levels that no row has are left out, and those of plain text are sorted.
Table read_frame(const DataFile& file, std::string_view bytes, const WantedColumns& wanted);

}  // namespace thetahat::data
