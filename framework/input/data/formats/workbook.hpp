// What the sheets of an .xlsx file share. The format is ECMA-376, part 1, chapter 18.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/data/formats/xml_part.hpp"

namespace thetahat::data {

/// What a cell's number stands for, by its format.
enum class CellStyle : std::uint8_t { number, date, time_of_day };

struct Workbook {
  struct Sheet {
    std::string name;
    std::string part;
  };

  /// Throws an InputError if the archive is no workbook, or is damaged.
  explicit Workbook(ZipArchive& archive);

  std::vector<Sheet> sheets;  ///< without those that are only a chart
  bool counts_from_1904 = false;
  /// Whether the program that wrote it asks for its formulas to be computed on opening.
  bool awaits_recalculation = false;
  std::vector<CellStyle> styles;
  /// The shared strings, joined: number i is from `string_starts[i]` to the next.
  std::string strings;
  std::vector<std::uint32_t> string_starts{0};
};

/// Gathers a string from its runs of formatted text, without any guide to its pronunciation.
class RichText {
 public:
  void open(std::string_view element);
  void close(std::string_view element);
  void add(std::string_view piece);
  /// The string so far, after which it starts again.
  std::string take();

 private:
  std::string text_;
  bool is_in_text_ = false, is_in_guide_ = false;
};

/// With each _x000D_ and the like turned back into its character.
std::string unescape_cell_text(std::string text);

/// If all of `text` is one.
template <class Number>
std::optional<Number> xml_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace thetahat::data
