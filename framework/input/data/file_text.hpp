// From a file's name to its text.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "base/errors/location.hpp"

namespace thetahat::data {

/// The bytes of a file, or its first `most`. Throws an InputError at `named_at`, in which `role`
/// says what the file is for: "data file".
std::string read_bytes(const std::filesystem::path& file, std::string_view role,
                       const Location& named_at,
                       std::size_t most = std::numeric_limits<std::size_t>::max());

struct DecodedText {
  std::string text;      ///< UTF-8, without a byte order mark
  bool complete = true;  ///< if not, `text` ends in U+FFFD, in place of the first bad byte
};

/// From one encoding to UTF-8, by iconv.
class TextDecoder {
 public:
  /// Throws an InputError at `named_at` if iconv has no encoding of that name.
  TextDecoder(const std::string& encoding, const Location& named_at);

  /// Bytes that end in the middle of a character are not complete.
  DecodedText operator()(std::string bytes) const;

 private:
  bool is_utf8_;
  std::shared_ptr<void> converter_;
};

DecodedText decode_utf8(std::string bytes);

}  // namespace thetahat::data
