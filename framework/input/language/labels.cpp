#include "input/language/labels.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace thetahat::language {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_any_of(char byte, std::string_view bytes) { return bytes.find(byte) != nowhere; }

std::string_view without_blanks(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == nowhere ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// The place of the single `=` that ends a term, outside brackets and quotes.
std::size_t end_of_term(std::string_view rest) {
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const char byte = rest[i];
    if (is_any_of(byte, "'`")) i = rest.find(byte, i + 1);
    depth += is_any_of(byte, "([") ? 1 : is_any_of(byte, ")]") ? -1 : 0;
    if (i == nowhere || depth < 0 || is_any_of(byte, "#\n\r") || (byte == ',' && depth == 0)) break;
    if (is_any_of(byte, "=!<>") && rest.substr(i + 1).starts_with('=')) {
      ++i;  // a comparison
    } else if (byte == '=' && depth == 0) {
      return i > 0 ? i : nowhere;
    }
  }
  return nowhere;
}

/// The place of the `]` after a level. Any bracket closes any other, as in `(18,25]`.
std::size_t end_of_level(std::string_view rest, std::size_t start) {
  start = rest.find_first_not_of(" \t", start);
  if (start == nowhere || rest[start] == ']') return nowhere;
  if (rest[start] == '\'') start = rest.find('\'', start + 1);
  int depth = 0;
  for (std::size_t i = start; i < rest.size() && !is_any_of(rest[i], "\n\r"); ++i) {
    if (rest[i] == ']' && depth == 0) return i;
    depth += is_any_of(rest[i], "([") ? 1 : is_any_of(rest[i], ")]") && depth > 0 ? -1 : 0;
  }
  return nowhere;
}

bool is_written_number(std::string_view word) {
  std::string digits(word);
  std::erase(digits, '_');
  double number = 0;
  const char* const end = digits.data() + digits.size();
  return std::from_chars(digits.data(), end, number).ptr == end;
}

/// Several words without an operator among them, or one that starts like a number and is none.
std::size_t length_of_words(std::string_view rest) {
  const auto* const stop = std::ranges::find_if_not(rest, [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || is_any_of(byte, "_. :") ||
           (byte & 0x80) != 0;
  });
  if (stop == rest.end() || !is_any_of(*stop, ",]")) return 0;
  const std::string_view words = without_blanks({rest.begin(), stop});
  const std::string padded = ' ' + std::string(words) + ' ';
  for (const char* const keyword : {" and ", " or ", " not "}) {
    if (padded.find(keyword) != nowhere) return 0;
  }
  // An interaction, but no range such as 1:3.
  if (words.find(':') != nowhere) return is_any_of(words[0], "0123456789:") ? 0 : words.size();
  const bool is_label =
      words.find(' ') != nowhere ||
      (!words.empty() && is_any_of(words[0], "0123456789") && !is_written_number(words));
  return is_label ? words.size() : 0;
}

std::string without_quotes(std::string_view text, char quote) {
  text = without_blanks(text);
  if (text.size() < 2 || text.front() != quote || text.back() != quote) return std::string(text);
  std::string inside;
  for (std::size_t i = 1; i + 1 < text.size(); i += text[i] == quote ? 2 : 1) inside += text[i];
  return inside;
}

}  // namespace

std::size_t label_length(std::string_view rest) {
  const std::size_t equals = end_of_term(rest);
  if (equals == nowhere) return length_of_words(rest);
  const std::size_t end = end_of_level(rest, equals + 1);
  return end == nowhere ? 0 : without_blanks(rest.substr(0, end)).size();
}

std::string plain_label(std::string_view written) {
  const std::size_t equals = end_of_term(written);
  if (equals == nowhere) return std::string(written);
  return without_quotes(written.substr(0, equals), '`') + '=' +
         without_quotes(written.substr(equals + 1), '\'');
}

bool is_same_label(std::string_view first, std::string_view second) {
  const auto skip_spacing = [](std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n`"), text.size()));
  };
  for (;; first.remove_prefix(1), second.remove_prefix(1)) {
    skip_spacing(first);
    skip_spacing(second);
    if (first.empty() || second.empty()) return first.empty() && second.empty();
    if (first.front() != second.front()) return false;
  }
}

}  // namespace thetahat::language
