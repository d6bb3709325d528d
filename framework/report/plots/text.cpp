#include "report/plots/text.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace thetahat::plots {
namespace {

/// The bytes of the character at the start of `text`, or 0 if XML allows none such (RFC 3629).
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return 1;
  const std::size_t length = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || text.size() < length) return 0;
  char32_t code = byte(0) & (0x7F >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (!text::continues_character(text[i])) return 0;
    code = code << 6 | (byte(i) & 0x3F);
  }
  const bool is_overlong = code < (length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80);
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return is_overlong || is_reserved || code > 0x10FFFF ? 0 : length;
}

/// A byte's width as a fraction of the font's size. A character's first byte has its whole width.
double width_of(char byte) {
  const auto is_among = [byte](std::string_view all) { return all.find(byte) != all.npos; };
  if (text::continues_character(byte)) return 0;
  if (const auto code = static_cast<unsigned char>(byte); code >= 0x80) {
    return code >= 0xF0 ? 1.3 : code >= 0xE0 ? 1 : 0.75;
  }
  if (is_among("ijlftr.,:;!|'[]()/\\ -I")) return 0.33;
  if (is_among("mwMW%@")) return 0.95;
  return (byte >= 'A' && byte <= 'Z') || byte == '&' ? 0.74 : 0.58;
}

/// How many of the bytes fit in `room`, as a multiple of the font's size.
template <class Iterator>
std::size_t bytes_within(Iterator first, Iterator last, double room) {
  return std::find_if(first, last, [&](char byte) { return (room -= width_of(byte)) < 0; }) - first;
}

}  // namespace

std::string legible(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    valid += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text::printable(valid);
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : legible(text)) {
    switch (byte) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += byte;
    }
  }
  return safe;
}

double text_width(std::string_view text, double font_size) {
  double width = 0;
  for (const char byte : text) width += width_of(byte);
  return width * font_size;
}

std::string fitted(std::string_view text, double font_size, double width) {
  constexpr double width_tolerance = 1e-6;  // pixels, for a width that text_width itself gave
  std::string whole = legible(text);
  if (text_width(whole, font_size) <= width + width_tolerance) return whole;
  const double room = width / font_size - 1;
  const std::size_t head = bytes_within(whole.begin(), whole.end(), 0.6 * room);
  std::size_t tail = whole.size() - bytes_within(whole.rbegin(), whole.rend(), 0.4 * room);
  while (tail < whole.size() && text::continues_character(whole[tail])) ++tail;
  return whole.substr(0, head) + "…" + whole.substr(tail);
}

}  // namespace thetahat::plots
