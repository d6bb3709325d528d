#include "input/data/formats/sheet_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text/text.hpp"
#include "input/data/formats/stored_cells.hpp"
#include "input/data/formats/worksheet.hpp"
#include "input/data/header_search.hpp"

namespace thetahat::data {
namespace {

/// By its name, in any case, or else by its place from 1.
const Workbook::Sheet& sheet_called(const std::string& name, const Workbook& workbook,
                                    const DataFile& file) {
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : workbook.sheets) names.push_back(sheet.name);
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, fold(name), fold);
  if (found != names.end()) return workbook.sheets[found - names.begin()];
  const std::size_t place = xml_number<std::size_t>(name).value_or(0);
  if (place >= 1 && place <= names.size()) return workbook.sheets[place - 1];
  throw file.error("has no sheet " + quote(name), text::suggest(name, names));
}

/// How well a sheet answers to the required columns. A sheet of notes may name them too, but it has
/// no rows under them, or no numbers.
struct SheetMerit {
  std::size_t columns = 0;
  bool has_rows = false, has_numbers = false;

  auto rank() const { return std::tie(columns, has_rows, has_numbers); }
};

SheetMerit merit_of(const TableText& sheet, const std::set<std::string>& required) {
  std::vector<std::size_t> places;
  std::set<std::string> found;
  for (std::size_t i = 0; i < sheet.header.names.size(); ++i) {
    const std::string name = fold(sheet.header.names[i].text);
    if (required.contains(name) && found.insert(name).second) places.push_back(i);
  }
  SheetMerit merit{found.size()};
  RowReader reader = sheet.rows(sheet.body());
  for (const Row* row = reader.next(); row != nullptr && !merit.has_numbers; row = reader.next()) {
    merit.has_rows = true;
    merit.has_numbers = std::ranges::any_of(
        places, [&](std::size_t place) { return is_numeral(row->cells[place].text); });
  }
  return merit;
}

}  // namespace

TableText choose_sheet(const DataFile& file, std::string_view bytes, const FileFormat& format,
                       const WantedColumns& wanted) {
  ZipArchive archive(file, bytes);
  const Workbook workbook(archive);
  FileFormat by_tabs = format;
  by_tabs.separator = stored_separator;
  std::set<std::string> required;
  for (const std::string& name : wanted.required) required.insert(fold(name));

  TableText best;
  SheetMerit greatest;
  std::vector<std::string> equals;  // the names of the sheets with that merit
  for (const Workbook::Sheet& sheet :
       format.sheet ? std::vector{sheet_called(*format.sheet, workbook, file)} : workbook.sheets) {
    const auto text = worksheet_text(archive, workbook, sheet);
    if (std::ranges::count(text->text, '\n') <=
        static_cast<std::ptrdiff_t>(format.skip.value_or(0)))
      continue;
    TableText table{FileKind::workbook, text, find_header(text, by_tabs, wanted)};
    const SheetMerit merit = merit_of(table, required);
    if (equals.empty() || merit.rank() > greatest.rank()) {
      best = std::move(table);
      greatest = merit;
      equals.clear();
    }
    if (merit.rank() == greatest.rank()) equals.push_back(quote(sheet.name));
  }
  if (equals.empty()) {
    throw file.error(
        "has no header and no rows" + (format.sheet ? " in its sheet " + quote(*format.sheet) : ""),
        format.skip ? "check data.skip, the number of rows above the header"
                    : "give it a row of column names, then a row for each observation");
  }
  if (equals.size() == 1 || greatest.columns < required.size()) return best;
  throw file.error("has the columns in use in several sheets: " + text::list_of(equals),
                   "name one with the key 'sheet', beside 'file'");
}

}  // namespace thetahat::data
