#include "report/tables/paper_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/plots/text.hpp"

namespace thetahat::report {
namespace {

constexpr std::string_view latex_opening = "% Written by thetahat.";
constexpr std::string_view markdown_opening = "<!-- Written by thetahat. -->";

std::string latex_character(char byte) {
  switch (byte) {
    case '\\': return "\\textbackslash{}";
    case '^': return "\\textasciicircum{}";
    case '~': return "\\textasciitilde{}";
    case '<': return "\\textless{}";
    case '>': return "\\textgreater{}";
    case '|': return "\\textbar{}";
    case '"': return "\\texttt{\\char34}";
    case '`': return "\\textasciigrave{}";
    default: break;
  }
  if (std::string_view("#$%&_{}").find(byte) != std::string_view::npos) return {'\\', byte};
  // At the start of a row these signs would be arguments of the \\ before it.
  if (byte == '[' || byte == '*') return {'{', byte, '}'};
  return {byte};
}

std::string latex_text(std::string_view text) {
  std::string safe;
  for (const char byte : plots::legible(text)) {
    const bool makes_ligature =
        (byte == '-' || byte == '\'' || byte == ',') && safe.ends_with(byte);
    safe += (makes_ligature ? "{}" : "") + latex_character(byte);
  }
  return safe;
}

/// With true minus signs and infinities.
std::string latex_number(std::string_view part) {
  std::string set;
  for (const char byte : part) set += byte == '-' ? "$-$" : std::string{byte};
  const std::size_t infinite = set.find("inf");
  return infinite == std::string::npos ? set : set.replace(infinite, 3, "$\\infty$");
}

/// A column of numbers is set as three: the whole part, the fraction and the error.
std::string latex_cell(std::string_view cell, bool among_numbers) {
  if (!among_numbers) return latex_text(cell);
  const NumberParts parts(cell);
  if (!parts.is_number) return fmt::format("\\multicolumn{{3}}{{r}}{{{}}}", latex_text(cell));
  return fmt::format("{} & {} & {}{}", latex_number(parts.whole), latex_number(parts.fraction),
                     parts.error.empty() ? "" : "~", latex_number(parts.error));
}

std::string markdown_text(std::string_view text) {
  std::string safe;
  for (const char byte : plots::legible(text)) {
    if (std::string_view("\\`*_{}[]<>#|!~&$^@:").find(byte) != std::string_view::npos) safe += '\\';
    safe += byte;
  }
  return safe;
}

std::string caption_of(const PageTable& table) {
  std::string caption = table.title + ". " + table.caption;
  if (table.view.rows_left_out == 0) return caption;
  return fmt::format("{} {} more rows are in {}.", caption, grouped(table.view.rows_left_out),
                     table.source);
}

}  // namespace

std::string latex_table(const PageTable& table) {
  std::string columns, headings;
  std::vector<std::string> rows(table.view.rows);
  for (const TextTable::Column& column : table.view.columns) {
    const bool has_numbers = column.has_numbers();
    const char* const joint = columns.empty() ? "" : " & ";
    columns += has_numbers ? " r@{}l@{}l" : " l";
    const std::string heading = latex_text(column.heading.text);
    headings += joint + (has_numbers ? "\\multicolumn{3}{c}{" + heading + "}" : heading);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] += joint + latex_cell(column.cells[row], has_numbers);
  }
  std::string text = fmt::format(
      "{} It needs \\usepackage{{booktabs}}.\n% {}\n\\begin{{tabular}}{{{} }}\n\\toprule\n{} \\\\\n"
      "\\midrule\n",
      latex_opening, latex_text(caption_of(table)), columns, headings);
  for (const std::string& row : rows) text += row + " \\\\\n";
  return text + "\\bottomrule\n\\end{tabular}\n";
}

std::string markdown_table(const PageTable& table) {
  std::vector<std::string> lines(table.view.rows + 2, "|");
  for (const TextTable::Column& column : table.view.columns) {
    std::vector<std::string> cells{markdown_text(column.heading.text), "---"};
    for (const std::string& cell : column.cells) cells.push_back(markdown_text(cell));
    const std::size_t width = text::display_width(std::ranges::max(cells, {}, text::display_width));
    const bool has_numbers = column.has_numbers();
    cells[1] = std::string(width - 1, '-') + (has_numbers ? ':' : '-');
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string padding(width - text::display_width(cells[line]), ' ');
      lines[line] += ' ' + (has_numbers ? padding + cells[line] : cells[line] + padding) + " |";
    }
  }
  std::string text =
      fmt::format("{}\n\n{}\n\n", markdown_opening, markdown_text(caption_of(table)));
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

}  // namespace thetahat::report
