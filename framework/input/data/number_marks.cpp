#include "input/data/number_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace thetahat::data {
namespace {

constexpr double thousand = 1000;
constexpr const char* advice_on_point =
    R"(set data.decimal = "." if it is a decimal point, or "," if it is a thousands mark)";
constexpr const char* advice_on_comma =
    R"(set data.decimal = "," if it is a decimal comma, or "." if it is a thousands mark)";

}  // namespace

void NumberMarks::add(const DataCell& cell, Numeral numeral, std::size_t row) {
  if (numeral.thousands_mark == ',' || numeral.thousands_mark == '.') {
    has_sure_thousands_mark_ = true;
    return (numeral.thousands_mark == ',' ? point_ : comma_).decimal.add(cell, file_);
  }
  const bool has_point = numeral.form == Numeral::Form::point;
  if (!has_point && numeral.form != Numeral::Form::comma) return;
  MarkTallies& mark = has_point ? point_ : comma_;
  // Once a cell shows it to be the decimal mark, it is one in every cell.
  if (mark.decimal.count > 0 || !mark_could_group(cell.text)) return mark.decimal.add(cell, file_);
  mark.ambiguous.add(cell, file_);
  mark.ambiguous_rows.push_back(row);
  if (has_point && cell.text.ends_with('0')) point_ending_in_zero_.add(cell, file_);
}

void NumberMarks::append(const NumberMarks& later, std::size_t first_row) {
  for (const auto mark : {&NumberMarks::point_, &NumberMarks::comma_}) {
    (this->*mark).decimal.append((later.*mark).decimal);
    (this->*mark).ambiguous.append((later.*mark).ambiguous);
    for (const std::uint32_t row : (later.*mark).ambiguous_rows)
      (this->*mark).ambiguous_rows.push_back(first_row + row);
  }
  has_sure_thousands_mark_ |= later.has_sure_thousands_mark_;
  point_ending_in_zero_.append(later.point_ending_in_zero_);
}

const NumberMarks::MarkTallies* NumberMarks::thousands_mark() const {
  if (stated_) return *stated_ == '.' ? &comma_ : &point_;
  return point_.decimal.count > 0 ? &comma_ : comma_.decimal.count > 0 ? &point_ : nullptr;
}

bool NumberMarks::apply_thousands(std::span<double> values) const {
  const MarkTallies* mark = thousands_mark();
  if (mark == nullptr) return false;
  for (const std::uint32_t row : mark->ambiguous_rows)
    values[row] = std::round(values[row] * thousand);
  return !mark->ambiguous_rows.empty();
}

void NumberMarks::check(const std::string& column, std::span<const double> values,
                        const Surroundings& surroundings) const {
  if (stated_) return check_against_stated(column);
  if (thousands_mark() != nullptr) return check_shown(column, values, surroundings.separator);
  if (comma_.ambiguous.count > 0) {
    throw cell_error(comma_.ambiguous.first, column,
                     "could have a decimal comma or a thousands mark", advice_on_comma);
  }
  if (point_.ambiguous.count > 0) check_ambiguous_points(column, values, surroundings);
}

void NumberMarks::check_against_stated(const std::string& column) const {
  const bool is_point = stated_ == '.';
  const CellTally& contrary = (is_point ? comma_ : point_).decimal;
  if (contrary.count == 0) return;
  const bool has_other_mark = contrary.first.text.find(is_point ? ',' : '.') != std::string::npos;
  throw cell_error(contrary.first, column,
                   fmt::format("has {}, but data.decimal is a {}",
                               !has_other_mark ? "that mark between its thousands"
                               : is_point      ? "a comma"
                                               : "a point",
                               is_point ? "point" : "comma"),
                   "correct the cell, or data.decimal");
}

/// For a column in which some cell shows the decimal mark.
void NumberMarks::check_shown(const std::string& column, std::span<const double> values,
                              char separator) const {
  const CellTally &points = point_.decimal, &commas = comma_.decimal;
  if (points.count > 0 && commas.count > 0) {
    const bool blames_point = points.count < commas.count;
    throw cell_error((blames_point ? points : commas).first, column,
                     "does not have the same decimal mark as " +
                         quote((blames_point ? commas : points).first.text),
                     "use either points or commas throughout the column");
  }
  if (has_sure_thousands_mark_) return;
  if (commas.count > 0 && separator == ',') {
    throw cell_error(commas.first, column, "has a comma, but the decimal mark is a point",
                     "write it with a point, or set data.decimal = \",\"");
  }
  const CellTally& ambiguous = (points.count > 0 ? comma_ : point_).ambiguous;
  if (ambiguous.count == 0) return;
  const std::string shows = quote((points.count > 0 ? points : commas).first.text);
  const std::string state_it =
      fmt::format("set data.decimal = \"{}\"", points.count > 0 ? '.' : ',');
  // Whatever wrote thousands marks would have written one in every number that large.
  if (std::ranges::any_of(values, [](double value) { return std::abs(value) >= thousand; })) {
    throw cell_error(
        ambiguous.first, column,
        "has a thousands mark that other numbers lack, or another decimal mark than " + shows,
        "correct it, or " + state_it + " if it is a thousands mark");
  }
  warn_of_column(*file_, column,
                 fmt::format("has {}, which is read with a thousands mark, as {} shows the decimal "
                             "mark; {} to confirm it",
                             quote(ambiguous.first.text), shows, state_it));
}

/// For a column whose only marks are points with three digits after them.
void NumberMarks::check_ambiguous_points(const std::string& column, std::span<const double> values,
                                         const Surroundings& surroundings) const {
  const std::size_t numbers =
      std::ranges::count_if(values, [](double value) { return std::isfinite(value); });
  // A format of three decimals, which a last 0 betrays, would have given them to every number.
  // Between semicolons, decimals are usually written with a comma.
  const bool is_doubtful = point_ending_in_zero_.count > 0 || surroundings.separator == ';';
  if (is_doubtful && numbers > point_.ambiguous.count) {
    throw cell_error(point_.ambiguous.first, column,
                     "could have a decimal point or a thousands mark", advice_on_point);
  }
  if (surroundings.separator == ',') return;
  if (const std::optional<std::string> comma = surroundings.first_decimal_comma()) {
    throw cell_error(point_.ambiguous.first, column,
                     fmt::format("could have a thousands mark, as {} in another column has a "
                                 "decimal comma",
                                 quote(*comma)),
                     advice_on_point);
  }
  if (surroundings.separator != ';') return;
  warn_of_column(
      *file_, column,
      fmt::format(
          "has three digits after every point, as in {}, which could be a thousands mark; {}",
          quote(point_.ambiguous.first.text), advice_on_point));
}

}  // namespace thetahat::data
