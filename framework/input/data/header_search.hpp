#pragma once

#include <memory>

#include "input/data/header.hpp"
#include "input/data/read_table.hpp"

namespace thetahat::data {

/// The first line that names all the required columns, or else the one that looks most like a
/// header. Throws an InputError if there is no line, or if the line could be split in two ways.
Header find_header(const std::shared_ptr<const errors::SourceFile>& file, const FileFormat& format,
                   const WantedColumns& wanted);

}  // namespace thetahat::data
