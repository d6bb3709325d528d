#include "report/number_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace thetahat::report {
namespace {

constexpr int most_digits = 12;
/// The places of a first digit that need no exponent.
constexpr int lowest_plain_place = -6;
constexpr int highest_plain_place = 8;

/// The place of the first significant digit: 0 for units, -1 for tenths.
int leading_place(double value) {
  return static_cast<int>(std::floor(std::log10(std::abs(value))));
}

bool sets_a_precision(double error) { return error > 0 && std::isfinite(error); }

bool rounds_to_zero(double value, int place) {
  return value == 0 || std::abs(value) <= 0.5 * std::pow(10.0, place);
}

}  // namespace

std::optional<double> read_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, number);
  if (failure != std::errc{} || stop != end || std::isnan(number)) return std::nullopt;
  return number;
}

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string percent(double proportion) { return rounded(100 * proportion) + "%"; }

std::string rounded(double value) {
  if (std::isnan(value)) return "";
  return value == 0 ? "0" : fmt::format("{:.6g}", value);
}

std::string rounded_to_place(double value, int place) {
  if (!std::isfinite(value)) return rounded(value);
  // A number without an exponent shows its units, however rough it is.
  const bool plain = std::abs(value) < std::pow(10.0, highest_plain_place + 1);
  if (plain && place < highest_plain_place) place = std::min(place, 0);
  if (rounds_to_zero(value, place)) {
    return fmt::format("{:.{}f}", 0.0, place < lowest_plain_place - 1 ? 0 : std::max(-place, 0));
  }
  const int leading = leading_place(value);
  place = std::max(place, leading - most_digits + 1);
  if (leading < lowest_plain_place || leading > highest_plain_place) {
    return fmt::format("{:.{}e}", value, std::max(leading - place, 0));
  }
  return fmt::format("{:.{}f}", value, std::max(-place, 0));
}

std::string rounded_to_error(double value, double error) {
  if (!std::isfinite(value) || !sets_a_precision(error)) return rounded(value);
  // Below this fraction of its error, a value is an optimizer's way of saying 0.
  constexpr double negligible = 1e-5;
  const int place = leading_place(error) - 1;
  const bool matters = std::abs(value) > negligible * error;
  return rounded_to_place(value, matters ? std::min(place, leading_place(value)) : place);
}

std::string p_value_text(double p) {
  constexpr double least_fixed = 1e-4;
  if (p < least_fixed) return p == 0 ? "0" : fmt::format("{:.1e}", p);
  return rounded_to_place(p, p < 0.01 ? -4 : p < 0.1 ? -3 : -2);
}

std::string with_error(const measures::Figure& figure) {
  if (!std::isfinite(figure.value) || std::isnan(figure.mcse)) return rounded(figure.value);
  if (!sets_a_precision(figure.mcse)) {
    return fmt::format("{} ({})", rounded(figure.value), rounded(figure.mcse));
  }
  constexpr double rounds_up_to_two = 1.95;
  const int place = leading_place(figure.mcse / rounds_up_to_two);
  return fmt::format("{} ({})", rounded_to_place(figure.value, place),
                     rounded_to_place(figure.mcse, place));
}

}  // namespace thetahat::report
