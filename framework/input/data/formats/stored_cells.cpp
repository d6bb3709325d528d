#include "input/data/formats/stored_cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "input/data/cell_tally.hpp"
#include "input/data/dates.hpp"

namespace thetahat::data {

void write_stored_number(std::string& line, double number) {
  // Whole numbers are written in full, as 100000 and not 1e+05, since `data.text` makes them
  // levels.
  constexpr double exact_wholes_end = 0x1p53;
  std::array<char, 32> digits{};
  char* const end = digits.data() + digits.size();
  const bool is_whole = std::abs(number) < exact_wholes_end && number == std::trunc(number);
  line.append(digits.data(),
              is_whole ? std::to_chars(digits.data(), end, static_cast<std::int64_t>(number)).ptr
                       : std::to_chars(digits.data(), end, number).ptr);
}

void write_stored_text(std::string& line, std::string_view text) {
  line += '"';
  char previous = 0;
  for (const char byte : text) {
    if (byte == '"') line += '"';
    if (byte != '\n' || previous != '\r') line += byte == '\n' ? '\r' : byte;
    previous = byte;
  }
  line += '"';
}

void write_stored_date(std::string& line, double days, double number) {
  const std::optional<std::string> date = iso_date(days);
  date ? write_stored_text(line, *date) : write_stored_number(line, number);
}

InputError stored_failure(const Name& cell, const std::string& column) {
  if (cell.text == stored_uncomputed_formula) {
    return {cell.where, "a formula in the column " + quote(column) + " has no stored value",
            "open the workbook in a spreadsheet program, have it recalculate, and save it"};
  }
  if (cell.text == stored_broken_text) {
    return {cell.where,
            "text in the column " + quote(column) +
                " is not in the file's encoding, or ends in the middle of a character",
            "set data.encoding to the encoding that it was saved in, or mend the cell"};
  }
  return cell_error(cell, column, "is a formula's error",
                    "correct it, or list it in data.missing if it means no value");
}

StoredPlace stored_place(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  StoredPlace place{.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'))};
  bool is_in_quotes = false;
  for (const char byte : before.substr(before.rfind('\n') + 1)) {
    if (byte == '"') is_in_quotes = !is_in_quotes;
    if (byte == stored_separator && !is_in_quotes) ++place.column;
  }
  return place;
}

}  // namespace thetahat::data
