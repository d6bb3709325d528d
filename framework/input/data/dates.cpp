#include "input/data/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

namespace thetahat::data {
namespace {

namespace chrono = std::chrono;

constexpr double milliseconds_per_day = 1000 * seconds_per_day;
constexpr std::string_view decimal_digits = "0123456789";

/// Takes the parts of a date from the front of its text.
class IsoScanner {
 public:
  explicit IsoScanner(std::string_view text) : rest_(text) {}

  bool is_sound_and_done() const { return is_sound_ && rest_.empty(); }

  bool take(char sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  double days() {
    const chrono::year year(number(4, 9999));
    is_sound_ &= take('-');
    const chrono::month month(number(2, 12));
    is_sound_ &= take('-');
    const chrono::year_month_day date(year, month, chrono::day(number(2, 31)));
    is_sound_ &= date.ok();
    return is_sound_ ? chrono::sys_days(date).time_since_epoch().count() : 0;
  }

  /// Since midnight, UTC.
  double seconds() {
    double time = 3600 * number(2, 24);
    is_sound_ &= take(':');
    time += 60 * number(2, 59);
    if (take(':')) {
      time += number(2, 60);  // 60 is a leap second
      if (take('.') || take(',')) time += fraction();
    }
    is_sound_ &= time <= seconds_per_day;
    return time - zone();
  }

 private:
  int number(std::size_t width, int most) {
    const std::string_view digits = rest_.substr(0, width);
    rest_.remove_prefix(digits.size());
    int value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    is_sound_ &= digits.size() == width &&
                 digits.find_first_not_of(decimal_digits) == std::string_view::npos &&
                 value <= most;
    return value;
  }

  double fraction() {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of(decimal_digits));
    rest_.remove_prefix(digits.size());
    is_sound_ &= !digits.empty();
    const std::string text = "0." + std::string(digits);
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }

  /// In seconds ahead of UTC.
  int zone() {
    if (rest_.empty() || take('Z')) return 0;
    const bool is_behind = take('-');
    is_sound_ &= is_behind || take('+');
    int offset = 3600 * number(2, 23);
    if (take(':') || !rest_.empty()) offset += 60 * number(2, 59);
    return is_behind ? -offset : offset;
  }

  std::string_view rest_;
  bool is_sound_ = true;
};

}  // namespace

std::optional<double> days_since_1970(std::string_view iso) {
  IsoScanner scanner(iso);
  const bool is_time_alone = iso.size() > 2 && iso[2] == ':';
  double days = is_time_alone ? 0 : scanner.days();
  if (is_time_alone || scanner.take('T') || scanner.take(' '))
    days += scanner.seconds() / seconds_per_day;
  return scanner.is_sound_and_done() ? std::optional(days) : std::nullopt;
}

double days_to_month(int month) {
  const chrono::year_month shifted = chrono::year(1970) / chrono::January + chrono::months(month);
  return chrono::sys_days(shifted / 1).time_since_epoch().count();
}

std::optional<std::string> iso_date(double days) {
  constexpr double start_of_year_0 = -719'528, start_of_year_10000 = 2'932'897;
  const double milliseconds = std::round(days * milliseconds_per_day);
  const double day = std::floor(milliseconds / milliseconds_per_day);
  if (!(day >= start_of_year_0 && day < start_of_year_10000)) return std::nullopt;
  const chrono::year_month_day date{chrono::sys_days(chrono::days(static_cast<int>(day)))};
  const double time = milliseconds / milliseconds_per_day - day;
  return fmt::format("{:04}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time == 0 ? "" : "T" + iso_time(time));
}

std::string iso_time(double fraction) {
  const chrono::hh_mm_ss time(chrono::milliseconds(std::llround(fraction * milliseconds_per_day)));
  const auto milliseconds = time.subseconds().count();
  return fmt::format("{:02}:{:02}:{:02}{}", time.hours().count(), time.minutes().count(),
                     time.seconds().count(),
                     milliseconds == 0 ? "" : fmt::format(".{:03}", milliseconds));
}

}  // namespace thetahat::data
