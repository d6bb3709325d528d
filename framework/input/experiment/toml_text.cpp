#include "input/experiment/toml_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"

namespace thetahat::experiment {
namespace {

constexpr std::size_t most_key_parts = 100;
constexpr std::size_t most_nesting = 100;
constexpr std::string_view white_space = " \t\r\n";

bool is_quote(char byte) { return byte == '"' || byte == '\''; }

/// The one or three quotes that start `toml`; empty if it is not a string.
std::string_view opening_quotes(std::string_view toml) {
  if (toml.starts_with(R"(""")") || toml.starts_with("'''")) return toml.substr(0, 3);
  return toml.substr(0, !toml.empty() && is_quote(toml.front()) ? 1 : 0);
}

std::size_t end_of_string(std::string_view toml, std::size_t start) {
  const std::string_view quotes = opening_quotes(toml.substr(start));
  for (std::size_t at = start + quotes.size(); at < toml.size(); ++at) {
    if (toml.substr(at).starts_with(quotes)) {
      // A multi-line string may end in quotes of its own.
      return quotes.size() == 1 ? at + 1 : toml.find_first_not_of(quotes.front(), at);
    }
    if (toml[at] == '\n' && quotes.size() == 1) return at;
    if (toml[at] == '\\' && quotes.front() == '"') ++at;
  }
  return std::string_view::npos;
}

/// The offset after the string, comment or other byte at `at`; npos if that is the end.
std::size_t step_over(std::string_view toml, std::size_t at) {
  if (is_quote(toml[at])) return end_of_string(toml, at);
  return toml[at] == '#' ? toml.find('\n', at) : at + 1;
}

/// The number of bytes in the file for the character that starts `raw`, if it is not itself.
std::size_t length_of_encoded(std::string_view raw, bool has_escapes) {
  if (raw.starts_with("\r\n")) return 2;
  if (!has_escapes || !raw.starts_with('\\')) return 0;
  if (raw.starts_with("\\U")) return 10;
  return raw.starts_with("\\u") ? 6 : 2;
}

/// Passes each backslash that ends a line, with the white space that it removes.
std::size_t skip_continuations(std::string_view toml, std::size_t at) {
  while (at + 1 < toml.size() && toml[at] == '\\' &&
         white_space.find(toml[at + 1]) != std::string_view::npos) {
    at = std::min(toml.find_first_not_of(white_space, at + 1), toml.size());
  }
  return at;
}

}  // namespace

void check_toml_nesting(const std::shared_ptr<const errors::SourceFile>& file) {
  const std::string_view toml = file->text;
  std::vector<std::size_t> depths{0};  // of each open bracket, counting the parts of its key
  std::size_t parts = 1;               // of the key or value being passed
  std::size_t parts_before_equals = 1;
  for (std::size_t at = 0; at < toml.size(); at = step_over(toml, at)) {
    switch (toml[at]) {
      case '.': ++parts; break;
      case '=': parts_before_equals = std::exchange(parts, 1); break;
      case '[':
      case '{': depths.push_back(depths.back() + std::exchange(parts_before_equals, 1)); break;
      case ']':
      case '}': depths.resize(std::max<std::size_t>(depths.size() - 1, 1)); break;
      case ',':
      case '\n': parts = parts_before_equals = 1; break;
      default: break;
    }
    if (parts > most_key_parts) {
      throw InputError({file, at, 1},
                       fmt::format("this dotted key has more than {} parts", most_key_parts),
                       "no key of an experiment needs more than a few");
    }
    if (depths.back() > most_nesting) {
      throw InputError({file, at, 1},
                       fmt::format("this value is nested more than {} deep", most_nesting),
                       "check that its brackets are closed");
    }
  }
}

std::size_t find_equals_sign(std::string_view toml) {
  for (std::size_t at = 0; at < toml.size(); at = step_over(toml, at)) {
    if (toml[at] == '=') return at;
  }
  return std::string_view::npos;
}

errors::Snippet snippet_of(const Name& decoded) {
  const std::string_view toml = decoded.where.file->text;
  const auto from = [&](std::size_t at) { return toml.substr(std::min(at, toml.size())); };
  const std::string_view quotes = opening_quotes(from(decoded.where.offset));
  const bool has_escapes = quotes.starts_with('"');

  std::size_t at = decoded.where.offset + quotes.size();
  if (quotes.size() == 3) {
    // A line end straight after the opening quotes is not part of the string.
    if (from(at).starts_with('\r')) ++at;
    if (from(at).starts_with('\n')) ++at;
  }
  errors::Snippet snippet{decoded.text, decoded.where.file, {}};
  bool encoded = false;
  for (const char byte : decoded.text) {
    if (encoded && text::continues_character(byte)) {
      snippet.offsets.push_back(snippet.offsets.back());
      continue;
    }
    if (has_escapes) at = skip_continuations(toml, at);
    snippet.offsets.push_back(at);
    const std::size_t length = length_of_encoded(from(at), has_escapes);
    encoded = length > 0;
    at += encoded ? length : 1;
  }
  snippet.offsets.push_back(at);
  return snippet;
}

}  // namespace thetahat::experiment
