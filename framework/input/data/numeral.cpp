#include "input/data/numeral.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "base/text/unicode.hpp"
#include "input/data/cell.hpp"

namespace thetahat::data {
namespace {

using Form = Numeral::Form;

constexpr std::string_view minus_sign = "−";

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Removes `prefix` if it is there. The first byte is tried alone, as this runs for every cell.
inline bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix.front()) || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Returns whether it is negative.
bool take_sign(std::string_view& text) {
  if (take(text, "-") || take(text, minus_sign)) return true;
  take(text, "+");
  return false;
}

/// The whole of `digits`, which has no sign and no comma.
Numeral read_plain(std::string_view digits) {
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument || std::isnan(value)) return {};
  if (error == std::errc::result_out_of_range) {
    // from_chars does not say which way. What is too small to hold is as good as 0.
    if (std::isinf(std::strtod(std::string(digits).c_str(), nullptr))) return {Form::too_large};
  }
  const bool has_point = std::ranges::find(digits, '.') != digits.end();
  return {.form = has_point ? Form::point : Form::whole, .value = value};
}

/// One to three digits, then groups of three, then any decimals behind another mark. Between
/// commas, a group before the last may have two digits, as in India.
Numeral read_grouped(std::string_view text, std::string_view mark) {
  std::string_view group = take_digits(text);
  if (group.empty() || group.size() > 3 || group.front() == '0' || !text.starts_with(mark))
    return {};
  std::string plain(group);
  while (take(text, mark)) {
    plain += group = take_digits(text);
    const bool is_indian = group.size() == 2 && mark == "," && text.starts_with(mark);
    if (group.size() != 3 && !is_indian) return {};
  }
  const Form form = take(text, ".") ? Form::point : take(text, ",") ? Form::comma : Form::whole;
  if (form != Form::whole) plain.append(".").append(take_digits(text));
  if (!text.empty()) return {};
  const Numeral read = read_plain(plain);
  return read.has_value() ? Numeral{form, mark == "." || mark == "," ? mark[0] : ' ', read.value}
                          : read;
}

Numeral read_unsigned(std::string_view digits) {
  if (digits.empty() || digits.front() == '-') return {};
  if (const Numeral plain = read_plain(digits); plain.form != Form::none) return plain;
  if (!is_digit(digits.front()) && digits.front() != ',') return {};
  if (const std::size_t comma = digits.find(','); comma != std::string_view::npos) {
    std::string with_point(digits);
    with_point[comma] = '.';
    const Numeral read = read_plain(with_point);
    if (read.form == Form::point) return {.form = Form::comma, .value = read.value};
  }
  for (const std::string_view mark : {",", ".", " ", "'", "’", "\u00a0", "\u2009", "\u202f"}) {
    if (const Numeral read = read_grouped(digits, mark); read.form != Form::none) return read;
  }
  return {};
}

}  // namespace

Numeral read_numeral(std::string_view text) {
  const bool negative = take_sign(text);
  Numeral numeral = read_unsigned(text);
  if (negative) numeral.value = -numeral.value;
  return numeral;
}

bool mark_could_group(std::string_view numeral) {
  take_sign(numeral);
  const std::string_view whole = take_digits(numeral);
  return !whole.empty() && whole.size() <= 3 && whole.front() != '0' &&
         (take(numeral, ".") || take(numeral, ",")) && take_digits(numeral).size() == 3 &&
         numeral.empty();
}

bool is_percentage_or_money(std::string_view text) {
  auto sign = text::find_currency_sign(text);
  for (const std::string_view percent : {"%", "‰", "％"}) {
    if (const std::size_t at = text.find(percent); at != std::string_view::npos)
      sign = {at, percent.size()};
  }
  if (!sign) return false;
  std::string_view before = text.substr(0, sign->first);
  // US$ and R$ are signs too.
  if (text[sign->first] == '$')
    before = before.substr(0, before.find_last_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1);
  std::string number(trim(before));
  number += trim(text.substr(sign->first + sign->second));
  // Accountants put a negative amount in brackets.
  if (number.starts_with('(') && number.ends_with(')'))
    number = number.substr(1, number.size() - 2);
  return is_numeral(number);
}

}  // namespace thetahat::data
