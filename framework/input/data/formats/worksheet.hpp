#pragma once

#include <memory>

#include "input/data/formats/workbook.hpp"

namespace thetahat::data {

/// A sheet's stored values as stored_cells.hpp describes, from its first column that has any. Line
/// n is row n. The text is empty if the sheet is. Throws an InputError.
std::shared_ptr<const errors::SourceFile> worksheet_text(ZipArchive& archive,
                                                         const Workbook& workbook,
                                                         const Workbook::Sheet& sheet);

}  // namespace thetahat::data
