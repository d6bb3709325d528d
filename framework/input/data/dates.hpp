// Dates and times in the notation of ISO 8601, and as days since 1 January 1970.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace thetahat::data {

inline constexpr double seconds_per_day = 86'400;

/// What `days_since_1970` reads, as advice for a message.
inline constexpr const char* iso_date_advice =
    "write the year first, as in 2024-02-27 or 2024-02-27T13:45:00";

/// Of 2024-02-27; of 2024-02-27T13:45, where a space may stand for the T, and seconds, their
/// fraction and a zone such as Z or +01:00 may follow; or of 13:45 alone, as a fraction of a day.
/// A time without a zone counts as UTC.
std::optional<double> days_since_1970(std::string_view iso);

/// Of the first day of a month, which counts from January 1970.
double days_to_month(int month);

/// To the millisecond, and without the time at midnight. Nothing outside the years 0 to 9999.
std::optional<std::string> iso_date(double days);

/// A fraction of a day, to the millisecond: 13:45:00, or 13:45:00.250.
std::string iso_time(double fraction);

}  // namespace thetahat::data
