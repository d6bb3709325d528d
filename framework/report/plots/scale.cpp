#include "report/plots/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/plots/text.hpp"

namespace thetahat::plots {
namespace {

constexpr double margin = 0.05;
/// Relative differences below this are rounding error, which a plot must not magnify.
constexpr double least_relative_range = 1e-10;
/// Allowances for rounding error: in a log10, in a number of last digits, and in a number of steps.
constexpr double exponent_tolerance = 1e-12, digit_tolerance = 1e-6, step_tolerance = 1e-9;

int leading_place(double value) {
  return static_cast<int>(std::floor(std::log10(std::abs(value)) + exponent_tolerance));
}

/// To the digit worth 10^place: "−0.25", "12,000", or "3e−7" for a `largest` that needs it.
std::string tick_label(double value, int place, double largest) {
  if (std::abs(value) < 0.5 * std::pow(10.0, place)) return "0";
  const std::string sign = value < 0 ? "−" : "";
  const int leading = leading_place(largest);
  if (leading < -4 || (leading > 6 && place > 3)) {
    const int exponent = leading_place(value);
    return fmt::format("{}{:.{}f}e{}{}", sign, std::abs(value) / std::pow(10.0, exponent),
                       std::max(exponent - place, 0), exponent < 0 ? "−" : "", std::abs(exponent));
  }
  std::string digits = fmt::format("{:.{}f}", std::abs(value), std::max(-place, 0));
  if (leading > 3) {
    for (auto end = std::min(digits.find('.'), digits.size()); end > 3; end -= 3)
      digits.insert(digits.begin() + end - 3, ',');
  }
  return sign + digits;
}

/// The decimal place of a value's last digit, counting at most four significant digits.
int last_place(double value) {
  if (value == 0) return 0;
  const int leading = leading_place(value);
  for (int place = leading; place > leading - 4; --place) {
    const double units = value / std::pow(10.0, place);
    if (std::abs(units - std::round(units)) < digit_tolerance) return place;
  }
  return leading > 6 ? leading - 3 : std::min(leading - 3, 0);
}

Tick lone_tick(double value) { return {value, tick_label(value, last_place(value), value)}; }

}  // namespace

Scale::Scale(const Axis& axis, Span extent) : axis_(&axis) {
  if (axis.limits) extent = *axis.limits;
  if (!axis.categories.empty()) extent = {-0.5, std::ssize(axis.categories) - 0.5};
  if (extent.from > extent.to) extent = {1, 1};
  if (axis.from_zero) extent = {std::min(extent.from, 0.0), std::max(extent.to, 0.0)};
  constexpr double largest = 1e300;
  from_ = std::clamp(transformed(extent.from), -largest, largest);
  to_ = std::clamp(transformed(extent.to), -largest, largest);

  const double size = std::max(std::abs(from_), std::abs(to_));
  if (to_ - from_ <= std::max(least_relative_range * size, 1 / largest)) {
    const double reach = axis.is_logarithmic ? 0.3 : size > 1 / largest ? 0.1 * size : 1;
    if (!axis.from_zero) from_ -= reach;
    to_ += reach;
  } else if (!axis.limits && axis.categories.empty()) {
    const double room = margin * (to_ - from_);
    if (!axis.from_zero || from_ < 0) from_ -= room;
    to_ += room;
  }
}

double Scale::transformed(double value) const {
  if (!axis_->is_logarithmic) return value;
  return std::log10(value < 0 ? 0 : value);
}

double Scale::position(double value) const { return (transformed(value) - from_) / (to_ - from_); }

/// The multiples of the least step of 1, 2 or 5 times a power of ten that gives at most `most`.
std::vector<Tick> Scale::linear_ticks(double from, double to, int most) const {
  const double unit = axis_->is_percent ? 100 : 1;
  from *= unit;
  to *= unit;
  int place = leading_place((to - from) / (most + 1));
  if (axis_->is_whole) place = std::max(place, 0);
  for (;; ++place) {
    for (const double digit : {1, 2, 5}) {
      const double step = digit * std::pow(10.0, place);
      const double first = std::ceil(from / step - step_tolerance);
      const double count = std::floor(to / step + step_tolerance) - first + 1;
      if (count > most) continue;
      std::vector<Tick> ticks;
      for (int i = 0; i < count; ++i) {
        const double value = (first + i) * step;
        const std::string label = tick_label(value, place, std::max(-from, to));
        ticks.push_back({value / unit, axis_->is_percent ? label + "%" : label});
      }
      return ticks;
    }
  }
}

std::vector<Tick> Scale::logarithmic_ticks(int most) const {
  if (to_ - from_ < 0.7) return linear_ticks(std::pow(10.0, from_), std::pow(10.0, to_), most);
  const auto ticks_at = [&](std::initializer_list<double> digits, int stride) {
    std::vector<Tick> ticks;
    for (auto place = static_cast<int>(std::floor(from_)); place <= to_; ++place) {
      for (const double digit : digits) {
        const double value = digit * std::pow(10.0, place);
        if (place % stride == 0 && position(value) >= 0 && position(value) <= 1)
          ticks.push_back(lone_tick(value));
      }
    }
    return ticks;
  };
  std::vector<Tick> ticks = ticks_at({1, 2, 3, 5, 7}, 1);
  if (std::ssize(ticks) > most) ticks = ticks_at({1, 2, 5}, 1);
  if (std::ssize(ticks) > most) ticks = ticks_at({1, 3}, 1);
  for (int stride = 1; std::ssize(ticks) > most; ++stride) ticks = ticks_at({1}, stride);
  return ticks;
}

std::vector<Tick> Scale::chosen_ticks() const {
  std::vector<Tick> ticks;
  ticks.reserve(axis_->ticks.size());
  for (const double value : axis_->ticks) ticks.push_back(lone_tick(value));
  return ticks;
}

std::vector<Tick> Scale::ticks(double length, double font_size, bool side_by_side) const {
  std::vector<Tick> ticks;
  if (axis_->is_bare) return ticks;
  for (const std::string& category : axis_->categories)
    ticks.push_back({static_cast<double>(ticks.size()), category});
  if (!ticks.empty()) return ticks;

  const auto collide = [&](const Tick& a, const Tick& b) {
    const double widths = text_width(a.label, font_size) + text_width(b.label, font_size);
    const double needed = side_by_side ? widths / 2 + 0.6 * font_size : 1.5 * font_size;
    return a.label == b.label || (position(b.value) - position(a.value)) * length < needed;
  };
  const auto have_room = [&] { return std::ranges::adjacent_find(ticks, collide) == ticks.end(); };
  ticks = chosen_ticks();
  if (!ticks.empty() && have_room()) return ticks;
  const double pixels_a_tick = side_by_side ? 42 : 26;
  for (int most = std::clamp(static_cast<int>(length / pixels_a_tick), 4, 11); most > 0; --most) {
    ticks = axis_->is_logarithmic ? logarithmic_ticks(most) : linear_ticks(from_, to_, most);
    if (have_room()) break;
  }
  return ticks;
}

}  // namespace thetahat::plots
