// The dates of Stata, SPSS and SAS, which are numbers that a variable's format marks as dates.
#pragma once

#include <optional>
#include <string_view>

#include "input/data/data_file.hpp"

namespace thetahat::data {

struct DateScale {
  enum class Unit { day, second, millisecond, stata_week, month, quarter, half_year };

  Unit unit;
  double origin;  ///< in days since 1970

  /// Since 1970; of its first day, for a longer unit. NaN if there is no such date.
  double days(double number) const;
};

/// Nothing for a format that shows no date. A time of day or a duration is a plain number.
std::optional<DateScale> date_scale(FileKind kind, std::string_view format);

}  // namespace thetahat::data
