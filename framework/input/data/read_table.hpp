#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/errors/location.hpp"
#include "input/data/table.hpp"

namespace thetahat::data {

/// The keys of `[data]` that say how a file is written. What is left out is found from the file.
struct FileFormat {
  std::optional<std::string> encoding;
  std::optional<char> separator;  ///< a space stands for runs of spaces
  std::optional<char> decimal;
  std::optional<std::size_t> skip;
  std::optional<std::vector<std::string>> missing;
  std::vector<std::string> text;  ///< columns to read as text, whatever they hold
  std::optional<std::string> sheet;
  bool keeps_summary_rows = false;
  /// The keys that were written for this very file, so that one which its kind has no use for can
  /// be refused.
  std::vector<Name> keys;
};

struct WantedColumns {
  std::vector<std::string> required;
  /// Names that have another meaning unless a header matches them exactly, such as `level`.
  std::vector<std::string> optional;
  bool all = false;  ///< every other column that has a name, too
};

/// Reads the wanted columns of a data file of any kind, or throws an InputError; `named_at` is
/// where the experiment names the file.
///
/// If no line names all the required columns, the result has no rows. It then has the likeliest
/// header and the columns found in it, so that the caller can point at the name that is wrong.
Table read_table(const std::filesystem::path& file, const Location& named_at,
                 const FileFormat& format, const WantedColumns& wanted);

}  // namespace thetahat::data
