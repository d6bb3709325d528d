// What Unicode says of text, from ICU. All text is UTF-8.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace thetahat::text {

bool is_ascii(std::string_view bytes);

/// In normalization form C, where a letter with an accent has one spelling. Names and levels are
/// put in this form as they are read, so that comparing their bytes compares their text.
std::string nfc(std::string_view text);

/// In form C and without case, in any alphabet.
std::string fold_case(std::string_view text);

/// Also without differences of width and the like (NFKC), for finding text that looks the same.
std::string fold_appearance(std::string_view text);

/// The offset and length of the first currency sign, such as $ or €.
std::optional<std::pair<std::size_t, std::size_t>> find_currency_sign(std::string_view text);

struct ByteOrderMark {
  std::string encoding;  ///< such as "UTF-16LE"
  std::size_t length = 0;
};

/// The mark of UTF-8, UTF-16 or UTF-32 that `bytes` start with.
std::optional<ByteOrderMark> byte_order_mark(std::string_view bytes);

}  // namespace thetahat::text
