#include "study/scenario/date_columns.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/data/cell.hpp"
#include "input/data/dates.hpp"
#include "modelling/compiler/scope.hpp"

namespace thetahat::scenario {

data::Column days_column(const data::Table& table, const data::Column& dates, const Location& where,
                         const std::string& rows_of) {
  std::vector<std::optional<double>> days_of_level;
  days_of_level.reserve(dates.levels.size());
  for (const std::string& level : dates.levels)
    days_of_level.push_back(data::days_since_1970(level));
  data::Column days{
      .name = compiler::name_of_days(dates.name), .values = dates.values, .days_of = dates.name};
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
                    data::quote(dates.is_text ? dates.levels[level] : text::shortest(value)),
                    table.describe_row(row), rows_of),
        data::iso_date_advice);
  }
  return days;
}

}  // namespace thetahat::scenario
