#include "plan/date_columns.hpp"

#include <fmt/core.h>

#include <cmath>

#include "compiler/scope.hpp"
#include "data/cell.hpp"
#include "data/dates.hpp"
#include "diagnostics/input_error.hpp"
#include "diagnostics/text.hpp"

namespace thetahat {

Column days_column(const Table& table, const Column& dates, const Location& where,
                   const std::string& rows_of) {
  std::vector<std::optional<double>> days_of_level;
  days_of_level.reserve(dates.levels.size());
  for (const std::string& level : dates.levels) days_of_level.push_back(days_since_1970(level));
  Column days{.name = name_of_days(dates.name), .values = dates.values, .days_of = dates.name};
  for (std::size_t row = 0; row < days.values.size(); ++row) {
    double& value = days.values[row];
    if (std::isnan(value)) continue;
    const std::size_t level = dates.is_text ? static_cast<std::size_t>(value) : 0;
    if (const std::optional<double> day = dates.is_text ? days_of_level[level] : std::nullopt) {
      value = *day;
      continue;
    }
    throw InputError(
        where,
        fmt::format("'{}' is {} on {} of {}, which is not an ISO date or time", dates.name,
                    quote(dates.is_text ? dates.levels[level] : shortest(value)),
                    table.describe_row(row), rows_of),
        iso_date_advice);
  }
  return days;
}

}  // namespace thetahat
