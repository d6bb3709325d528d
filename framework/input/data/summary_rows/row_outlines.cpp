#include "input/data/summary_rows/row_outlines.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "input/data/formats/stored_cells.hpp"
#include "input/data/missing_values.hpp"
#include "input/data/number_marks.hpp"

namespace thetahat::data {
namespace {

constexpr std::size_t most_summed_columns = 32;
/// A longer cell is a remark, in which a word such as "all" says nothing of the row.
constexpr std::size_t longest_label = 80;

const std::unordered_map<std::string, SummaryKind>& summary_words() {
  static const auto words = [] {
    std::unordered_map<std::string, SummaryKind> kinds;
    for (const char* word :
         {"total",       "totals",        "subtotal",       "subtotals", "sum",       "sums",
          "all",         "overall",       "summe",          "gesamt",    "insgesamt", "zusammen",
          "gesamtsumme", "zwischensumme", "gesamtergebnis", "ergebnis",  "totaux",    "somme",
          "ensemble",    "totale",        "totali",         "somma",     "totales",   "suma",
          "soma",        "totaal",        "subtotaal",      "totalt",    "summa",     "yhteensä",
          "razem",       "ogółem",        "celkem",         "összesen",  "toplam",    "ukupno",
          "jumlah",      "σύνολο",        "итого",          "итог",      "всего",     "сумма",
          "всього",      "разом",         "合計",           "小計",      "総計",      "計",
          "合计",        "总计",          "小计",           "總計",      "합계",      "총계",
          "소계"}) {
      kinds.emplace(fold(word), SummaryKind::sum);
    }
    for (const char* word : {"mean", "means", "average", "avg", "mittelwert", "durchschnitt",
                             "moyenne", "promedio", "gemiddelde", "среднее", "平均", "평균"}) {
      kinds.emplace(fold(word), SummaryKind::mean);
    }
    return kinds;
  }();
  return words;
}

bool is_in_word(char byte) {
  return (byte & 0x80) != 0 || std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

/// The places of the columns that have a number near the top.
std::vector<std::size_t> numeric_columns(const TableText& table,
                                         std::span<const std::size_t> in_use, Stretch stretch) {
  constexpr std::size_t rows_tried = 100;
  std::vector<bool> is_numeric(table.header.width);
  RowReader reader = table.rows(stretch);
  const Row* row = reader.next();
  for (std::size_t tried = 0; row != nullptr && tried < rows_tried; ++tried, row = reader.next()) {
    for (std::size_t i = table.header.has_row_names ? 1 : 0; i < row->width; ++i)
      is_numeric[i] = is_numeric[i] || is_numeral(row->cells[i].text);
  }
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < is_numeric.size(); ++i) {
    if (is_numeric[i] && !table.listed_as_text[i]) places.push_back(i);
  }
  std::stable_partition(places.begin(), places.end(),
                        [&](std::size_t place) { return std::ranges::count(in_use, place) > 0; });
  places.resize(std::min(places.size(), most_summed_columns));
  return places;
}

RowOutline outline_of_row(const Row& row, const TableText& table, const MissingValues& missing) {
  RowOutline outline{row.start};
  const std::hash<std::string_view> hash;
  for (std::size_t i = 0; i < row.width; ++i) {
    const DataCell& cell = row.cells[i];
    const bool is_no_value =
        cell.text.empty() || (table.has_stored_cells() && cell.text == stored_missing);
    const bool is_number = cell.plain.has_value() || is_numeral(cell.text);
    if (is_no_value || (is_number && !table.listed_as_text[i]) || missing.has_word(cell.text))
      continue;
    if (outline.label == 0) outline.column = i;
    outline.label = (31 * outline.label + hash(cell.text) + i) | 1;
    if (outline.summary != SummaryKind::none) continue;
    outline.summary = summary_named_in(cell.text);
    if (outline.summary == SummaryKind::none) continue;
    outline.column = i;
    outline.word = hash(fold(cell.text));
  }
  outline.is_listed = outline.label != 0 && table.listed_as_text[outline.column];
  return outline;
}

}  // namespace

SummaryKind summary_named_in(std::string_view label) {
  if (label.size() > longest_label) return SummaryKind::none;
  const std::string folded = fold(label);
  SummaryKind kind = SummaryKind::none;
  for (auto end = folded.begin(); end != folded.end();) {
    const auto start = std::find_if(end, folded.end(), is_in_word);
    end = std::find_if_not(start, folded.end(), is_in_word);
    const auto found = summary_words().find({start, end});
    // "Overall mean" is a mean.
    if (found != summary_words().end()) kind = std::max(kind, found->second);
  }
  return kind;
}

RowOutlines outline_rows(const TableText& table, const FileFormat& format,
                         std::span<const std::size_t> in_use, Stretch stretch) {
  const MissingValues missing(format);
  const std::vector<std::size_t> places = numeric_columns(table, in_use, stretch);
  std::vector<NumberMarks> marks(places.size(), {table.file, format.decimal});
  RowOutlines outlines{.numbers = std::vector<std::vector<double>>(places.size())};
  RowReader reader = table.rows(stretch);
  while (const Row* row = reader.next()) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      const DataCell& cell = row->cells[places[k]];
      const Numeral numeral = cell.plain.has_value() ? cell.plain : read_numeral(cell.text);
      const bool counts =
          numeral.has_value() && std::isfinite(numeral.value) && !missing.has_number(numeral.value);
      outlines.numbers[k].push_back(counts ? numeral.value
                                           : std::numeric_limits<double>::quiet_NaN());
      if (counts && (cell.is_quoted() || !table.has_stored_cells()))
        marks[k].add(cell, numeral, outlines.rows.size());
    }
    outlines.rows.push_back(outline_of_row(*row, table, missing));
  }
  for (std::size_t k = 0; k < places.size(); ++k) marks[k].apply_thousands(outlines.numbers[k]);
  return outlines;
}

}  // namespace thetahat::data
