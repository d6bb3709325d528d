#include "base/errors/location.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "base/text/text.hpp"

namespace thetahat::errors {
namespace {

constexpr std::size_t context_bytes = 70;

/// The part of a long line that is near `column`, cut between characters.
std::string_view near(std::string_view line, std::size_t column) {
  std::size_t first = column > context_bytes ? column - context_bytes : 0;
  std::size_t last = std::min(line.size(), column + context_bytes);
  while (first > 0 && text::continues_character(line[first])) --first;
  while (last < line.size() && text::continues_character(line[last])) ++last;
  return line.substr(first, last - first);
}

std::string point_at(const Location& where, const std::string& what) {
  const std::string_view text = where.file->text;
  const std::size_t offset = std::min(where.offset, text.size());
  if (where.file->name_place) {
    return text::printable(
        fmt::format("{}, {}: {}", where.file->name, where.file->name_place(text, offset), what));
  }
  const std::size_t start = text.substr(0, offset).rfind('\n') + 1;
  const std::size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  const std::string_view line = text.substr(start, end - start);
  const auto number = 1 + std::count(text.begin(), text.begin() + start, '\n');

  const std::string_view shown = near(line, offset - start);
  const std::size_t before = text.data() + offset - shown.data();
  const std::size_t indent = text::display_width(text::printable(shown.substr(0, before)));
  const std::size_t carets =
      text::display_width(text::printable(shown.substr(before, where.length)));
  const std::string margin = std::to_string(number);
  return fmt::format("{}:{}:{}: {}\n  {} | {}\n  {} | {}{}", text::printable(where.file->name),
                     number, 1 + text::display_width(line.substr(0, offset - start)),
                     text::printable(what), margin, text::printable(shown),
                     std::string(margin.size(), ' '), std::string(indent, ' '),
                     std::string(std::max<std::size_t>(carets, 1), '^'));
}

}  // namespace

Snippet Snippet::whole(std::string name, std::string text) {
  auto source = std::make_shared<const SourceFile>(SourceFile{std::move(name), text});
  return {std::move(text), std::move(source), {}};
}

Location Snippet::locate(std::size_t offset, std::size_t length) const {
  if (offsets.empty()) return {file, offset, length};
  const std::size_t first = offsets[std::min(offset, offsets.size() - 1)];
  const std::size_t last = offsets[std::min(offset + length, offsets.size() - 1)];
  return {file, first, last - first};
}

std::string annotate(const Location& where, const std::string& what, const std::string& advice) {
  std::string message = where.file ? point_at(where, what) : text::printable(what);
  if (!advice.empty()) message += "\n  " + text::printable(advice);
  return message;
}

}  // namespace thetahat::errors
