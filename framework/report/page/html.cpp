#include "report/page/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <kainjow/mustache.hpp>

#include "report/number_text.hpp"
#include "report/plots/text.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

namespace mustache = kainjow::mustache;
using Data = mustache::data;
using Object = mustache::object;

constexpr const char* page_template =
#include "page_template.inc"
    ;

constexpr std::size_t room_for_tables_and_plots = 2'000'000;

/// Not escaped here, since the template escapes every value.
Data text(std::string_view words) {
  constexpr std::size_t longest = 1200;
  return abridged(plots::legible(words), longest);
}

template <class Items, class Convert>
Data converted(const Items& items, Convert convert) {
  mustache::list list;
  for (const auto& item : items) list.emplace_back(convert(item));
  return list;
}

Data texts(const std::vector<std::string>& lines) { return converted(lines, text); }

Data alert_data(const Alert& alert) {
  const auto remark_data = [](const Remark& remark) {
    return Object{{"text", text(remark.text)}, {"items", texts(remark.items)}};
  };
  return Object{{"heading", text(alert.heading)},
                {"is_failure", alert.is_failure},
                {"remarks", converted(alert.remarks, remark_data)}};
}

std::string with_minus_signs(std::string_view number) {
  std::string set;
  for (const char byte : number) set += byte == '-' ? "−" : std::string{byte};
  const std::size_t infinite = set.find("inf");
  return infinite == std::string::npos ? set : set.replace(infinite, 3, "∞");
}

/// In widths of a digit, of which a point takes half.
double width_of(std::string_view fraction) {
  return static_cast<double>(fraction.size()) - (fraction.starts_with('.') ? 0.5 : 0);
}

/// Adds a column to the table's rows, of which the first has the headings. Numbers are padded to
/// line up on their decimal points, and their errors have a column of their own.
void add_column(std::vector<std::string>& rows, const TextTable::Column& column) {
  constexpr std::size_t longest_unbroken = 32;
  const std::vector<NumberParts> parts(column.cells.begin(), column.cells.end());
  const bool has_numbers = std::ranges::any_of(parts, &NumberParts::is_number);
  const bool has_errors =
      !std::ranges::all_of(parts, &std::string_view::empty, &NumberParts::error);
  double widest = 0;
  for (const NumberParts& cell : parts) widest = std::max(widest, width_of(cell.fraction));

  rows[0] += fmt::format("<th{}{}>{}</th>", has_numbers ? "" : " class=word",
                         has_errors ? " colspan=2" : "", plots::escaped(column.heading.text));
  for (std::size_t row = 0; row < parts.size(); ++row) {
    const auto& [whole, fraction, error, is_number] = parts[row];
    const char* const kind = whole.size() > longest_unbroken ? " class=long"
                             : !has_numbers                  ? " class=word"
                             : column.flags[row]             ? " class=flag"
                                                             : "";
    const double padding = is_number ? widest - width_of(fraction) : 0;
    rows[row + 1] += fmt::format(
        "<td{}{}>{}</td>", kind,
        padding > 0 ? fmt::format(" style=padding-right:{}ch", padding) : "",
        is_number ? with_minus_signs(whole) + with_minus_signs(fraction) : plots::escaped(whole));
    if (has_errors) rows[row + 1] += "<td class=error>" + with_minus_signs(error) + "</td>";
  }
}

/// A rule goes above each new value of the first label, unless every row has one.
bool starts_group(const TextTable::View& view, std::size_t row) {
  const TextTable::Column& first = view.columns[0];
  return row > 0 && first.is_label() && !first.cells[row].empty() &&
         std::ranges::any_of(first.cells, &std::string::empty);
}

Data table_data(const PageTable& table, std::size_t& room) {
  constexpr std::size_t most_bytes = 400'000, most_without_scrolling = 24;
  const TextTable::View& view = table.view;
  std::vector<std::string> rows(view.rows + 1);
  for (const TextTable::Column& column : view.columns) add_column(rows, column);
  std::string body;
  std::size_t shown = 0;
  for (; shown < view.rows && body.size() < most_bytes; ++shown)
    body += (starts_group(view, shown) ? "<tr class=group>" : "<tr>") + rows[shown + 1] + "</tr>\n";
  room -= std::min(room, body.size());
  const std::uint64_t left_out = view.rows_left_out + view.rows - shown;
  return Object{{"name", table.name},
                {"title", text(table.title)},
                {"caption", text(table.caption + " " + table.flag_note)},
                {"source", table.source},
                {"scrolls", shown > most_without_scrolling},
                {"rows", grouped(shown)},
                {"headings", rows[0]},
                {"body", body},
                {"left_out", left_out > 0 ? Data(grouped(left_out)) : Data(false)}};
}

Data figure_data(const Illustration& illustration, const Drawing& drawing, std::size_t& room) {
  const bool fits = drawing.svg.size() <= room;
  if (fits) room -= drawing.svg.size();
  return Object{{"title", text(illustration.chart.title)},
                {"caption", text(illustration.caption)},
                {"file", drawing.file},
                {"fits", fits},
                {"svg", fits ? drawing.svg : ""}};
}

std::string listing(std::string_view toml) {
  constexpr std::size_t longest = 60'000;
  std::string shown;
  for (std::size_t start = 0; start < toml.size();) {
    const std::size_t end = std::min(toml.find('\n', start), toml.size());
    std::string_view line = toml.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    shown += plots::legible(line.substr(0, longest)) + '\n';
    if (shown.size() > longest)
      return shown.substr(0, shown.rfind('\n', longest) + 1) + "[The rest is in the store.]";
    start = end + 1;
  }
  return shown;
}

}  // namespace

std::string html_page(const Page& page, const std::vector<Drawing>& drawings) {
  std::size_t room = room_for_tables_and_plots;
  const Data tables =
      converted(page.tables, [&](const PageTable& table) { return table_data(table, room); });
  const Data figures = converted(page.illustrations, [&](const Illustration& illustration) {
    return figure_data(illustration, drawings[&illustration - page.illustrations.data()], room);
  });
  const Data provenance = converted(page.provenance, [](const auto& entry) {
    return Object{{"term", text(entry.first)}, {"value", text(entry.second)}};
  });
  return mustache::mustache(page_template)
      .render(Object{{"title", text(page.title)},
                     {"scope", text(page.scope)},
                     {"answer", texts(page.answer)},
                     {"alerts", converted(page.alerts, alert_data)},
                     {"tables", tables},
                     {"figures", figures},
                     {"omissions", texts(page.omissions)},
                     {"provenance", provenance},
                     {"experiment", listing(page.experiment)}});
}

}  // namespace thetahat::report
