#include "report/terminal/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "base/os/standard_streams.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

constexpr std::size_t most_rows = 120;
constexpr std::size_t gap = 2;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void align_decimal_points(std::vector<std::string>& cells) {
  std::size_t whole = 0, fraction = 0, error = 0;
  for (const std::string& cell : cells) {
    const NumberParts parts(cell);
    whole = std::max(whole, text::display_width(parts.whole));
    fraction = std::max(fraction, parts.fraction.size());
    error = std::max(error, parts.error.size());
  }
  for (std::string& cell : cells) {
    const NumberParts parts(cell);
    cell = fmt::format("{:>{}}{:<{}}{}{:<{}}", parts.whole, whole, parts.fraction, fraction,
                       error > 0 ? " " : "", parts.error, error);
  }
}

/// Gives the heading and the cells one width. Words are abridged to `widest`.
void pad(TextTable::Column& column, std::size_t widest) {
  column.heading.text = abridged(column.heading.text, std::max<std::size_t>(widest, 16));
  const bool has_numbers = column.has_numbers();
  for (std::string& cell : column.cells) {
    if (column.is_label() && !NumberParts(cell).is_number) cell = abridged(cell, widest);
  }
  if (has_numbers) align_decimal_points(column.cells);
  std::size_t width = text::display_width(column.heading.text);
  for (const std::string& cell : column.cells) width = std::max(width, text::display_width(cell));
  const auto widen = [&](std::string& text) {
    text.insert(has_numbers ? 0 : text.size(), width - text::display_width(text), ' ');
  };
  widen(column.heading.text);
  std::ranges::for_each(column.cells, widen);
}

std::size_t width_of(const std::vector<TextTable::Column>& padded) {
  std::size_t width = 0;
  for (const TextTable::Column& column : padded)
    width += text::display_width(column.heading.text) + gap;
  return padded.empty() ? 0 : width - gap;
}

/// Labels are abridged only so far as to leave `room` for a column of values.
std::vector<TextTable::Column> padded_labels(const std::vector<TextTable::Column>& labels,
                                             std::size_t room) {
  constexpr std::size_t narrowest = 10;
  for (std::size_t widest = std::max(room, narrowest);; widest -= 2) {
    std::vector<TextTable::Column> padded = labels;
    for (TextTable::Column& column : padded) pad(column, widest);
    if (width_of(padded) <= room || widest <= narrowest) return padded;
  }
}

/// Drops detail columns, but only if the other columns then fit. Gives the dropped headings.
std::vector<std::string> drop_details(std::vector<TextTable::Column>& values, std::size_t room) {
  std::vector<TextTable::Column> kept = values;
  std::vector<std::string> dropped;
  for (std::size_t i = kept.size(); i-- > 0 && width_of(kept) > room;) {
    if (kept[i].heading.role != TextTable::Role::detail) continue;
    const std::string& heading = kept[i].heading.text;
    dropped.insert(dropped.begin(), heading.substr(heading.find_first_not_of(' ')));
    kept.erase(kept.begin() + i);
  }
  if (width_of(kept) > room) return {};
  values = std::move(kept);
  return dropped;
}

void print_part(std::ostream& out, const std::vector<TextTable::Column>& columns, std::size_t rows,
                const Terminal& terminal) {
  const auto trimmed = [](const std::string& line) {
    return line.substr(0, line.find_last_not_of(' ') + 1);
  };
  std::string line;
  for (const TextTable::Column& column : columns)
    line += column.heading.text + std::string(gap, ' ');
  out << terminal.emphasised(trimmed(line), Terminal::Emphasis::heading) << '\n';
  for (std::size_t row = 0; row < rows; ++row) {
    line.clear();
    for (const TextTable::Column& column : columns) {
      const std::string& cell = column.cells[row];
      line += column.flags[row] ? terminal.emphasised(cell, Terminal::Emphasis::attention) : cell;
      line.append(gap, ' ');
    }
    out << trimmed(line) << '\n';
  }
}

}  // namespace

Terminal Terminal::behind(const std::ostream& out) {
  Terminal terminal;
  if (&out != &std::cout) return terminal;
  const bool is_live = os::is_terminal(os::Stream::output);
  terminal.has_colour = is_live && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  const double columns =
      read_number(environment("COLUMNS")).value_or(os::terminal_columns(os::Stream::output));
  terminal.wraps = columns >= 1;
  if (terminal.wraps) terminal.width = static_cast<std::size_t>(std::clamp(columns, 30.0, 1000.0));
  return terminal;
}

std::string Terminal::emphasised(std::string_view text, Emphasis emphasis) const {
  if (!has_colour) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(emphasis), text);
}

std::string Terminal::paragraph(std::string_view text, std::size_t indent) const {
  std::string lines(indent, ' ');
  std::size_t used = indent;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start + 1), text.size());
    std::string_view word = text.substr(start, end - start);  // with the space before it
    if (wraps && start > 0 && used + text::display_width(word) > width) {
      word.remove_prefix(1);
      lines += '\n' + std::string(used = indent, ' ');
    }
    lines += word;
    used += text::display_width(word);
    start = end;
  }
  return lines + '\n';
}

std::string abridged(std::string_view text, std::size_t width) {
  if (text.size() <= width || text::display_width(text) <= width) return std::string(text);
  // A character has at least as many bytes as cells, and at most four.
  const std::size_t tail_width = width / 3, head_width = width - 1 - tail_width;
  std::size_t head = std::min(4 * head_width, text.size() - 1);
  while (head > 0 && (text::continues_character(text[head]) ||
                      text::display_width(text.substr(0, head)) > head_width))
    --head;
  std::size_t tail = text.size() - std::min(4 * tail_width, text.size());
  while (tail < text.size() && (text::continues_character(text[tail]) ||
                                text::display_width(text.substr(tail)) > tail_width))
    ++tail;
  return fmt::format("{}…{}", text.substr(0, head), text.substr(tail));
}

void print_table(std::ostream& out, const TextTable& table, std::string_view file,
                 const Terminal& terminal) {
  const TextTable::View view = table.view(most_rows);
  std::vector<TextTable::Column> labels, values;
  std::size_t widest_value = 0;
  for (const TextTable::Column& column : view.columns) {
    (column.is_label() ? labels : values).push_back(column);
    if (column.is_label()) continue;
    pad(values.back(), terminal.width);
    widest_value = std::max(widest_value, text::display_width(values.back().heading.text) + gap);
  }
  const auto room_beside = [&](std::size_t width) {
    return terminal.width - std::min(width, terminal.width);
  };
  labels = padded_labels(labels, room_beside(widest_value));
  const std::vector<std::string> dropped =
      drop_details(values, room_beside(labels.empty() ? 0 : width_of(labels) + gap));

  std::vector<TextTable::Column> part = labels;
  for (const TextTable::Column& column : values) {
    const std::size_t width = width_of(part) + gap + text::display_width(column.heading.text);
    if (part.size() > labels.size() && width > terminal.width) {
      print_part(out, std::exchange(part, labels), view.rows, terminal);
      out << '\n';
    }
    part.push_back(column);
  }
  print_part(out, part, view.rows, terminal);
  if (view.rows_left_out > 0)
    out << fmt::format("... and {} more: see {}\n", grouped(view.rows_left_out), file);
  if (!dropped.empty())
    out << terminal.paragraph(fmt::format("... and {}: see {}", text::list_of(dropped), file));
}

void print_section(std::ostream& out, std::string_view title, const TextTable& table,
                   std::string_view file) {
  const Terminal terminal = Terminal::behind(out);
  const std::string caption = table.caption();
  out << '\n'
      << terminal.paragraph(fmt::format("{}{}{}", title, caption.empty() ? "" : ": ", caption))
      << '\n';
  print_table(out, table, file, terminal);
}

}  // namespace thetahat::report
