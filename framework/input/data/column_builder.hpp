#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "input/data/cell_tally.hpp"
#include "input/data/missing_values.hpp"
#include "input/data/number_marks.hpp"
#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// Makes a column from its cells in one pass. Whether it is numbers or text, and what a comma in
/// it means, is known only at the end, so it tallies each kind of cell and judges then.
class ColumnBuilder {
 public:
  struct Context {
    const TableText& table;
    const FileFormat& format;
    MissingValues missing;
    std::size_t expected_rows;
    NumberMarks::Surroundings surroundings;
  };

  /// `place` is the column's, in the header.
  ColumnBuilder(std::string name, std::size_t place, const Context& context);

  void add(const DataCell& cell) {
    const bool has_point = cell.plain.form == Numeral::Form::point;
    if (!(has_point ? takes_points_as_read_ : takes_wholes_as_read_ && cell.plain.has_value()))
      return add_with_care(cell);
    ++numbers_.count;
    marks_.count_decimal_points(has_point ? 1 : 0);
    const std::uint8_t spelling = spelling_of(cell.text);
    column_.values.push_back(cell.plain.value);
    column_.spellings.push_back(spelling);
  }

  /// Takes in a builder that has the rows after this one's.
  void append(ColumnBuilder&& later);

  /// Throws an InputError if the cells do not agree, or could be read in two ways.
  Column finish() &&;

 private:
  struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const {
      return std::hash<std::string_view>{}(text);
    }
  };

  /// Spellings of one number differ in their length, their first character or their last two: 1.1
  /// and 1.10, 01 and +1, or long whole numbers that a double cannot tell apart.
  static std::uint8_t spelling_of(std::string_view numeral) {
    const std::size_t last = numeral.size() - 1;
    const int characters =
        37 * numeral[0] + 10 * numeral[last - (last > 0 ? 1 : 0)] + numeral[last];
    return 101 * last + characters;
  }

  void add_with_care(const DataCell& cell);
  void add_number(const DataCell& cell, Numeral numeral, bool is_stored);
  void add_word(const DataCell& cell);
  double number_of_word(std::string_view word);

  void check_words_and_numbers() const;
  void finish_numbers();
  bool recode_as_flags(std::string_view yes, std::string_view no);
  void recode_as_levels();
  void recode(const std::vector<double>& value_of_word);
  void warn_of_lookalikes() const;

  Column column_;
  const Context& context_;
  const StoredVariable* variable_;  ///< or null
  bool listed_as_text_;
  bool reads_numerals_;
  /// Words are numbered as they first appear, or are NaN if they mean a missing value.
  std::unordered_map<std::string, double, TextHash, std::equal_to<>> word_numbers_;
  std::vector<std::string_view> distinct_words_;
  CellTally words_, numbers_, too_large_, too_long_, with_sign_;
  NumberMarks marks_;
  /// Set once another plain decimal of that form can change nothing but the counts.
  bool takes_wholes_as_read_ = false, takes_points_as_read_ = false;
};

}  // namespace thetahat::data
