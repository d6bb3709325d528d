#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/data/cell_tally.hpp"

namespace thetahat::data {

/// Finds which of the point and the comma is a column's decimal mark, and so what its *ambiguous*
/// cells are: those such as 1.250 and 1,250, whose one mark could be either.
class NumberMarks {
 public:
  /// What the rest of the file says.
  struct Surroundings {
    char separator;
    /// The first cell of the table, in any column, that surely has a decimal comma.
    std::function<std::optional<std::string>()> first_decimal_comma;
  };

  /// `stated` is `data.decimal`.
  NumberMarks(std::shared_ptr<const errors::SourceFile> file, std::optional<char> stated)
      : file_(std::move(file)), stated_(stated) {}

  void add(const DataCell& cell, Numeral numeral, std::size_t row);
  /// Once it is true, a further cell with a point tells nothing new, and need only be counted.
  bool has_decimal_point() const { return point_.decimal.count > 0; }
  void count_decimal_points(std::size_t more) { point_.decimal.count += more; }

  /// Takes in the marks of later rows, which start at `first_row`.
  void append(const NumberMarks& later, std::size_t first_row);

  /// Corrects the ambiguous cells among `values` if their mark is not the decimal one. Returns
  /// whether there were any such.
  bool apply_thousands(std::span<double> values) const;

  /// Throws an InputError if the marks disagree, or could be read in two ways. `values` are the
  /// column's, before `apply_thousands`.
  void check(const std::string& column, std::span<const double> values,
             const Surroundings& surroundings) const;

 private:
  struct MarkTallies {
    CellTally decimal;  ///< cells that show it to be the decimal mark
    CellTally ambiguous;
    std::vector<std::uint32_t> ambiguous_rows;
  };

  /// Null if neither is known to be the thousands mark.
  const MarkTallies* thousands_mark() const;
  void check_against_stated(const std::string& column) const;
  void check_shown(const std::string& column, std::span<const double> values, char separator) const;
  void check_ambiguous_points(const std::string& column, std::span<const double> values,
                              const Surroundings& surroundings) const;

  std::shared_ptr<const errors::SourceFile> file_;
  std::optional<char> stated_;
  MarkTallies point_, comma_;
  bool has_sure_thousands_mark_ = false;  ///< a point or a comma, as in 1,234.5 or 1.234.567
  CellTally point_ending_in_zero_;        ///< among the ambiguous cells
};

}  // namespace thetahat::data
