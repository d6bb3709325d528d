// One line of a data file, read as the names of its columns.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/errors/location.hpp"
#include "input/data/row_reader.hpp"

namespace thetahat::data {

struct Header {
  std::vector<Name> names;
  std::size_t width = 0;  ///< more than `names` has, if it is over the limit on columns
  char separator = no_separator;
  LineStart start;
  LineStart body;  ///< the line after it
  /// As R's write.table writes them, under no name: `names` then starts with an empty one.
  bool has_row_names = false;

  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const Name& name : names) all.push_back(name.text);
    return all;
  }
};

/// A reader that stops after a few lines, which keeps the search for a header linear whatever
/// quotes the file has.
RowReader trial_reader(std::string_view text, LineStart start, char separator);

/// The line as a header whose names are split at `separator`, if it can be read so. A name in
/// quotes may go on over the next lines.
std::optional<Header> header_at(const std::shared_ptr<const errors::SourceFile>& file,
                                LineStart line, char separator);

}  // namespace thetahat::data
