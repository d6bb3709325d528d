// Counting a column's cells of one kind, and the messages that point at the first.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "input/data/cell.hpp"

namespace thetahat::data {

struct CellTally {
  std::size_t count = 0;
  Name first;

  void add(const DataCell& cell, const std::shared_ptr<const errors::SourceFile>& file) {
    if (count++ == 0) first = {std::string(cell.text), {file, cell.offset, cell.length}};
  }
  void append(const CellTally& later) {
    if (count == 0) first = later.first;
    count += later.count;
  }
};

/// "'1,5' in the column 'mass' `what`".
inline InputError cell_error(const Name& cell, const std::string& column, const std::string& what,
                             const std::string& advice) {
  const std::string shown = cell.text.empty() ? "an empty cell" : quote(cell.text);
  return {cell.where, shown + " in the column " + quote(column) + " " + what, advice};
}

inline void warn_of_column(const errors::SourceFile& file, const std::string& column,
                           const std::string& what) {
  errors::log_warning(text::printable(file.name + ": the column " + quote(column) + " " + what));
}

}  // namespace thetahat::data
