// Tables and sentences, fitted to a terminal.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>

#include "report/terminal/text_table.hpp"

namespace thetahat::report {

/// The defaults describe a pipe: tables keep to the width, and sentences stay on one line.
struct Terminal {
  enum class Emphasis { heading = 1, failure = 31, attention = 33 };  // ECMA-48's numbers

  std::size_t width = 100;
  bool wraps = false;
  bool has_colour = false;

  /// Standard output is measured, and obeys COLUMNS, NO_COLOR and TERM=dumb. Others count as pipes.
  static Terminal behind(const std::ostream& out);

  // The text must be printable.
  std::string emphasised(std::string_view text, Emphasis emphasis) const;
  /// Broken at spaces, with each line indented and ended.
  std::string paragraph(std::string_view text, std::size_t indent = 0) const;
};

/// Printable text in at most `width` cells: an ellipsis stands for its middle if need be.
std::string abridged(std::string_view text, std::size_t width);

/// A table that is too wide loses its details, then is cut into parts that each repeat its labels.
/// No number is ever cut. `file` is where to find what is left out.
void print_table(std::ostream& out, const TextTable& table, std::string_view file,
                 const Terminal& terminal);

/// After a blank line, a title with the table's caption, and then the table.
void print_section(std::ostream& out, std::string_view title, const TextTable& table,
                   std::string_view file);

}  // namespace thetahat::report
