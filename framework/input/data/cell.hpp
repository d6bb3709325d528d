// The text of one cell of a data file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "input/data/numeral.hpp"

namespace thetahat::data {

struct DataCell {
  std::string_view text;   ///< trimmed, and without its quotes
  std::size_t offset = 0;  ///< in the file
  std::size_t length = 0;  ///< in the file, with any quotes
  Numeral plain;           ///< if it is a plain decimal such as -12.5, which is read in passing

  bool is_quoted() const { return length > text.size(); }
};

inline bool is_visible_ascii(char byte) { return byte > ' ' && byte <= '~'; }

/// Without outer spaces, tabs, line ends, and Unicode spaces such as the no-break one.
std::string_view trim(std::string_view text);

/// Trimmed, without case and in Unicode's form C: the same for names that differ only so.
std::string fold(std::string_view text);

/// Whether `word` is in `text`, with no ASCII letter or digit next to it.
bool has_word(std::string_view text, std::string_view word);

/// In quotes, and cut short if it is long, for a message.
std::string quote(std::string_view text);

}  // namespace thetahat::data
