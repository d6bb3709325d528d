#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "input/data/cell.hpp"
#include "input/data/read_table.hpp"

namespace thetahat::data {

/// The cells that mean no value: those of `data.missing`, or the usual ones.
class MissingValues {
 public:
  explicit MissingValues(const FileFormat& format) {
    const std::vector<std::string> usual{"", "NA", "N/A", "#N/A", "NaN", "NULL", "."};
    for (const std::string& mark : format.missing.value_or(usual)) {
      words_.push_back(fold(mark));
      const Numeral numeral = read_numeral(trim(mark));
      if (numeral.has_value()) numbers_.push_back(numeral.value);
    }
  }

  /// In any case.
  bool has_word(std::string_view text) const { return std::ranges::count(words_, fold(text)) > 0; }
  bool has_number(double number) const { return std::ranges::count(numbers_, number) > 0; }
  bool has_numbers() const { return !numbers_.empty(); }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

}  // namespace thetahat::data
