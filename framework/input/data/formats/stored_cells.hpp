// The cells of a workbook or a statistical package's file are written out as tab-separated text,
// one line a row, so that one reader and one set of checks serve every kind of file.
//
// Text is in quotes. A cell without quotes is a number, in digits that read back exactly; or it is
// empty or `stored_missing`, for no value; or it stands for a value that the file failed to store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/errors/input_error.hpp"

namespace thetahat::data {

inline constexpr char stored_separator = '\t';
/// Unlike empty cells, these do not make a row blank.
inline constexpr std::string_view stored_missing = ".";

// Values that a file failed to store. A spreadsheet's errors, such as #DIV/0!, stand for
// themselves.
inline constexpr std::string_view stored_uncomputed_formula = "=";
inline constexpr std::string_view stored_broken_text = "?";

void write_stored_number(std::string& line, double number);
void write_stored_text(std::string& line, std::string_view text);
/// As an ISO date; `number` is what the file holds, and is written if `days` is no date.
void write_stored_date(std::string& line, double days, double number);

/// For a cell that stands for a value which the file failed to store.
InputError stored_failure(const Name& cell, const std::string& column);

struct StoredPlace {
  std::size_t line = 1;    ///< from 1
  std::size_t column = 0;  ///< from 0
};
StoredPlace stored_place(std::string_view text, std::size_t offset);

}  // namespace thetahat::data
