// CSV as in RFC 4180, with \n at the ends of lines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace thetahat::report {

/// Some cells of a row, ready to be written. Labels that head many rows are encoded only once.
class CsvCells {
 public:
  /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
  CsvCells& text(std::string_view text);
  /// In the shortest form that reads back exactly. NaN is an empty cell.
  CsvCells& number(double number);
  CsvCells& count(std::uint64_t count);
  CsvCells& cells(const CsvCells& others);

  void clear() { bytes_.clear(); }

 private:
  friend class CsvFile;
  std::string bytes_;  ///< a comma follows each cell
};

/// Failures throw std::runtime_error.
class CsvFile {
 public:
  explicit CsvFile(std::filesystem::path file);

  /// The row must have a cell.
  void write(const CsvCells& row);
  void finish();

 private:
  void check() const;

  std::filesystem::path file_;
  std::ofstream stream_;
};

}  // namespace thetahat::report
