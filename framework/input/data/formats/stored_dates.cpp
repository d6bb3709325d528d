#include "input/data/formats/stored_dates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "base/text/text.hpp"
#include "input/data/dates.hpp"

namespace thetahat::data {
namespace {

using DateUnit = DateScale::Unit;

constexpr double start_of_1960 = -3653;        // Stata's and SAS's
constexpr double gregorian_reform = -141'428;  // 14 October 1582, SPSS's

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

/// %td, %tc and so on, with anything after the letter; %d is the old name of %td.
std::optional<DateUnit> stata_date_unit(std::string_view format) {
  format.remove_prefix(std::min(format.find_first_not_of("%-"), format.size()));
  if (format.starts_with('d') || format.starts_with("td")) return DateUnit::day;
  if (format.starts_with("tc") || format.starts_with("tC")) return DateUnit::millisecond;
  if (format.starts_with("tw")) return DateUnit::stata_week;
  if (format.starts_with("tm")) return DateUnit::month;
  if (format.starts_with("tq")) return DateUnit::quarter;
  if (format.starts_with("th")) return DateUnit::half_year;
  return std::nullopt;
}

/// "date" of DATE9. or DATE11.
std::string without_width(std::string_view format) {
  return text::lower_case(format.substr(0, format.find_last_not_of("0123456789.") + 1));
}

bool is_spss_date(const std::string& name) {
  return is_any_of(name, {"date", "adate", "edate", "jdate", "sdate", "qyr", "moyr", "wkyr",
                          "datetime", "ymdhms"});
}

std::optional<DateUnit> sas_date_unit(const std::string& name) {
  if (is_any_of(name, {"datetime", "dateampm", "dtdate", "dtmonyy", "dtwkdatx", "dtyear", "dtyyqc",
                       "mdyampm", "nldatm", "e8601dt", "b8601dt", "is8601dt", "e8601dn", "b8601dn",
                       "e8601dz", "b8601dz", "is8601dz"})) {
    return DateUnit::second;
  }
  // Most of these have variants with one more letter for the separator, such as DDMMYYS.
  for (const std::string_view stem :
       {"ddmmyy", "mmddyy", "yymmdd", "mmyy", "yymm", "yyq", "yyqr"}) {
    if (name.starts_with(stem) && name.size() <= stem.size() + 1) return DateUnit::day;
  }
  if (is_any_of(name,
                {"date",  "day",      "downame",  "julian",  "monname",  "month",    "monyy",
                 "qtr",   "weekdate", "weekdatx", "weekday", "worddate", "worddatx", "year",
                 "yymon", "nldate",   "e8601da",  "b8601da", "is8601da", "eurdfdd",  "eurdfde"})) {
    return DateUnit::day;
  }
  return std::nullopt;
}

/// Of the first day of a month that counts from January 1960.
double days_to_month_since_1960(double month) {
  constexpr double months_to_1970 = 120, months_to_any_iso_year = 120'000;
  return std::abs(month) < months_to_any_iso_year
             ? days_to_month(static_cast<int>(month - months_to_1970))
             : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

double DateScale::days(double number) const {
  // Stata starts every year with a new week, and lengthens the last.
  constexpr double weeks_a_year = 52;
  const double whole = std::floor(number);
  switch (unit) {
    case Unit::day: return origin + number;
    case Unit::second: return origin + number / seconds_per_day;
    case Unit::millisecond: return origin + number / (1000 * seconds_per_day);
    case Unit::month: return days_to_month_since_1960(whole);
    case Unit::quarter: return days_to_month_since_1960(3 * whole);
    case Unit::half_year: return days_to_month_since_1960(6 * whole);
    case Unit::stata_week: break;
  }
  const double year = std::floor(whole / weeks_a_year);
  return days_to_month_since_1960(12 * year) + 7 * (whole - weeks_a_year * year);
}

std::optional<DateScale> date_scale(FileKind kind, std::string_view format) {
  if (kind == FileKind::spss || kind == FileKind::spss_portable) {
    if (!is_spss_date(without_width(format))) return std::nullopt;
    return DateScale{DateUnit::second, gregorian_reform};
  }
  const std::optional<DateUnit> unit =
      kind == FileKind::stata ? stata_date_unit(format) : sas_date_unit(without_width(format));
  if (!unit) return std::nullopt;
  return DateScale{*unit, start_of_1960};
}

}  // namespace thetahat::data
