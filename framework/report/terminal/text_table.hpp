#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace thetahat::report {

/// A cell split at the points of alignment: "-12", ".50", "(0.25)". A word is not split.
struct NumberParts {
  explicit NumberParts(std::string_view cell);

  std::string_view whole, fraction, error;
  bool is_number;
};

/// A table for people, in any medium. Text is made printable, and empty columns are left out. A
/// number may be followed by a space and its error in brackets.
class TextTable {
 public:
  enum class Role {
    context,  ///< a label that moves to the caption if it never changes
    label,    ///< not repeated while it and the labels to its left stay the same
    value,
    detail,  ///< a value that a narrow terminal can do without
  };

  struct Heading {
    std::string text;
    Role role = Role::value;
  };

  struct Column {
    Heading heading;
    std::vector<std::string> cells;
    std::vector<bool> flags;  ///< the cells that deserve attention
    bool varies = false;

    bool is_label() const { return heading.role <= Role::label; }
    bool has_numbers() const;
  };

  /// The first rows, without empty columns, repeated labels or the columns in the caption.
  struct View {
    std::vector<Column> columns;
    std::size_t rows;
    std::uint64_t rows_left_out;
  };

  /// Later rows are only counted.
  static constexpr std::size_t most_rows = 500;

  explicit TextTable(const std::vector<Heading>& headings);

  /// A cell for each heading.
  void add(const std::vector<std::string>& row);
  /// Draws attention to a cell of the last row.
  void flag(std::string_view heading);

  bool empty() const { return rows_ == 0; }

  /// The context columns that never change, as in "n = 10, method = MLE".
  std::string caption() const;

  View view(std::size_t rows = most_rows) const;

  /// As `print_table` does, for the terminal behind `out`.
  void print(std::ostream& out, std::string_view file) const;

 private:
  std::vector<Column> columns_;
  std::uint64_t rows_ = 0;
};

}  // namespace thetahat::report
