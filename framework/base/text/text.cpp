#include "base/text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace thetahat::text {
namespace {

/// The number of insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), previous(b.size() + 1), current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

/// The character that starts `text` if it sets the direction of those after it, else 0: an
/// embedding or override (U+202A to U+202E), or an isolate (U+2066 to U+2069).
char32_t direction_control(std::string_view text) {
  if (text.size() < 3 || text[0] != '\xE2' || !continues_character(text[1]) ||
      !continues_character(text[2])) {
    return 0;
  }
  const char32_t code = 0x2000 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F);
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == '\t') {
      safe += ' ';
    } else if (byte < 0x20 || byte == 0x7F) {
      safe += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {
      safe += fmt::format("\\u{:04x}", next);
      ++i;
    } else if (const char32_t control = direction_control(text.substr(i))) {
      safe += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(control));
      i += 2;
    } else {
      safe += text[i];
    }
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  // fmt knows which characters are wide: what it does not pad is what the text takes.
  const std::size_t field = 2 * text.size();
  const std::size_t padding = fmt::formatted_size("{:{}}", text, field) - text.size();
  return field - padding;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string shortest(double number) {
  return std::isnan(number) ? "nan" : fmt::format("{}", number);
}

std::string list_of(const std::vector<std::string>& items, std::string_view last_word) {
  constexpr std::size_t most = 16;
  if (items.size() <= 1) return items.empty() ? "" : items.front();
  const std::size_t shown = std::min(items.size() - 1, most);
  const std::string last =
      items.size() == shown + 1 ? items.back() : fmt::format("{} more", items.size() - shown);
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.begin() + shown, ", "), last_word,
                     last);
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest = 100;
  const std::string wanted = lower_case(name.substr(0, longest));
  const std::string* best = nullptr;
  std::size_t least = 1 + (wanted.size() + 1) / 3;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, lower_case(candidate.substr(0, longest)));
    if (distance < least) {
      least = distance;
      best = &candidate;
    }
  }
  if (best != nullptr) return fmt::format("did you mean '{}'?", *best);
  return candidates.empty() ? "" : "expected " + list_of(candidates, "or");
}

}  // namespace thetahat::text
