#pragma once

#include <memory>

#include "data/header.hpp"
#include "data/read_table.hpp"

namespace thetahat {

/// The first line that names all the required columns, or else the one that looks most like a
/// header. Throws an InputError if there is no line, or if the line could be split in two ways.
Header find_header(const std::shared_ptr<const SourceFile>& file, const FileFormat& format,
                   const WantedColumns& wanted);

}  // namespace thetahat
