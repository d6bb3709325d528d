// The kinds of data file, and how each is told from the others.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/errors/input_error.hpp"

namespace thetahat::data {

enum class FileKind { text, workbook, stata, spss, spss_portable, sas, sas_transport, frame };

/// A data file, for messages about it as a whole.
struct DataFile {
  std::string name;
  Location named_at;  ///< in the experiment

  /// "the data file 'a.csv' `what`".
  InputError error(const std::string& what, const std::string& advice) const;
  InputError damaged(const std::string& how) const;
  /// For more than `most_unpacked_bytes`.
  InputError too_large(const std::string& advice) const;
};

/// By its first bytes, as a pipe has no telling name. Throws an InputError for a kind that is not
/// read, and for a file whose name promises a binary kind that its bytes are not.
FileKind kind_of(const DataFile& file, std::string_view bytes);

/// Throws an InputError at the first of `keys` that this kind of file has no use for.
void refuse_idle_keys(const DataFile& file, FileKind kind, const std::vector<Name>& keys);

}  // namespace thetahat::data
