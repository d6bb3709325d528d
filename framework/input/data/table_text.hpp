#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "input/data/data_file.hpp"
#include "input/data/header.hpp"
#include "input/data/row_reader.hpp"

namespace thetahat::data {

/// What a Stata, SPSS or SAS file declares of a column.
struct StoredVariable {
  bool is_string = false;
  std::map<double, std::string> number_labels;
  std::map<std::string, std::string> string_labels;
  bool has_broken_label = false;  ///< one that is not in the encoding, or ends inside a character
};

/// Whole lines of a table's body.
struct Stretch {
  LineStart start;
  std::size_t end;
};

/// A data file of any kind as delimited text, with its header found.
struct TableText {
  FileKind kind = FileKind::text;
  std::shared_ptr<const errors::SourceFile> file;
  Header header;
  std::vector<StoredVariable> variables;  ///< for each column, or none
  std::vector<std::size_t> comments;      ///< the offsets of the lines that a '#' leaves out
  std::vector<bool> listed_as_text;       ///< for each column

  /// Whether the text was written as stored_cells.hpp describes.
  bool has_stored_cells() const { return kind != FileKind::text; }

  Stretch body() const { return {header.body, file->text.size()}; }
  RowReader rows(Stretch stretch) const {
    return {std::string_view(file->text).substr(0, stretch.end), header.separator, stretch.start,
            comments};
  }
  Location locate(const DataCell& cell) const { return {file, cell.offset, cell.length}; }
};

}  // namespace thetahat::data
