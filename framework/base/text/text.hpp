// The user's text and numbers inside messages and tables.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace thetahat::text {

/// Whether a byte of UTF-8 is the second or later of its character.
inline bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// `text` with its control characters written as escapes, so that it cannot drive a terminal,
/// nor reverse the text around it there or on a page.
std::string printable(std::string_view text);

/// The number of terminal cells that printable UTF-8 text takes.
std::size_t display_width(std::string_view text);

/// With ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// The shortest form that reads back exactly: "0.1", "1e-09", "inf", "nan".
std::string shortest(double number);

/// "a, b and c", or its first few items and how many more there are.
std::string list_of(const std::vector<std::string>& items, std::string_view last_word = "and");

/// Appends a remark to a message, after a semicolon if both have text.
inline void add_remark(std::string& message, std::string_view remark) {
  if (!remark.empty()) message.append(message.empty() ? "" : "; ").append(remark);
}

/// "did you mean 'x'?" if a candidate is close to `name`, else the candidates themselves.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace thetahat::text
