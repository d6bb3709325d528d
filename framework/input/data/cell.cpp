#include "input/data/cell.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text/text.hpp"
#include "base/text/unicode.hpp"

namespace thetahat::data {
namespace {

/// What pasting from the web, East Asian keyboards and joined files leave around a cell, unseen.
constexpr auto unicode_spaces = std::to_array<std::string_view>(
    {"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200b", "\u202f", "\u3000", "\ufeff"});

bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\n'; }

/// Removes one from either end, if there is one.
bool take_unicode_space(std::string_view& text) {
  for (const std::string_view space : unicode_spaces) {
    if (text.starts_with(space)) {
      text.remove_prefix(space.size());
    } else if (text.ends_with(space)) {
      text.remove_suffix(space.size());
    } else {
      continue;
    }
    return true;
  }
  return false;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && !(is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (!take_unicode_space(text)) {
      break;
    }
  }
  return text;
}

std::string fold(std::string_view text) { return text::fold_case(trim(text)); }

bool has_word(std::string_view text, std::string_view word) {
  const auto joins = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if ((at == 0 || !joins(at - 1)) && !joins(at + word.size())) return true;
  }
  return false;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t shown = std::min(text.size(), longest);
  while (shown < text.size() && text::continues_character(text[shown])) ++shown;
  return "'" + std::string(text.substr(0, shown)) + (shown < text.size() ? "...'" : "'");
}

}  // namespace thetahat::data
