#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace thetahat::text {

/// The number that `text` spells, if `text` is decimal digits alone and the number fits.
inline std::optional<std::uint64_t> read_whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace thetahat::text
