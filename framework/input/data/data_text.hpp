#pragma once

#include <memory>
#include <string>

#include "input/data/data_file.hpp"
#include "input/data/read_table.hpp"

namespace thetahat::data {

/// A text file as UTF-8 in which every line, even the last, ends in '\n'. A byte order mark settles
/// the encoding; without one it is the format's, or UTF-8. Throws an InputError.
std::shared_ptr<const errors::SourceFile> delimited_text(const DataFile& file, std::string bytes,
                                                         const FileFormat& format);

}  // namespace thetahat::data
