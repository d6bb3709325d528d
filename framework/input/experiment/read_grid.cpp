#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "input/experiment/keys.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;

constexpr std::uint64_t most_scenarios = 100'000;

/// The point that is `step` of `steps` equal steps from `from` to `to`. Ends that are short
/// decimals are scaled to whole numbers, so that one division is the only rounding: the third
/// point from 0.1 to 0.9 is then the double that 0.3 is read as.
double point_between(double from, double to, double step, double steps) {
  if (step == 0) return from;
  if (step == steps) return to;
  constexpr int most_decimals = 22;  // a double holds powers of ten exactly up to here
  double scale = 1;
  for (int decimals = 0; decimals <= most_decimals; ++decimals, scale *= 10) {
    const double first = std::round(from * scale);
    const double last = std::round(to * scale);
    if (std::max(std::abs(first), std::abs(last)) * steps > 0x1p53) break;
    if (first / scale == from && last / scale == to) {
      return (first * (steps - step) + last * step) / (steps * scale);
    }
  }
  return std::lerp(from, to, step / steps);
}

std::uint64_t count_levels(const Setting& factor) {
  if (factor.kind == Kind::list) return some_items_of(factor).size();
  if (factor.kind != Kind::table) {
    refuse(factor, "a list of levels or { from, to, count }",
           "use [ ], even around a single level");
  }
  check_keys(factor, keys::range);
  return as_count(required_entry(factor, "count"), 1);
}

void check_scenario_count(const Setting& grid, std::size_t sources) {
  auto scenarios = static_cast<double>(sources);
  for (const Setting& factor : entries_of(grid)) {
    scenarios *= static_cast<double>(count_levels(factor));
    if (scenarios <= most_scenarios) continue;
    throw InputError(factor.key.where,
                     fmt::format("with '{}' there are {} scenarios, and the limit is {}",
                                 factor.key.text, scenarios, most_scenarios),
                     "every combination of levels is run: use fewer levels or fewer factors");
  }
}

std::vector<language::Expression> expand_range(const Setting& range) {
  const double from = as_finite_number(required_entry(range, "from"));
  const double to = as_finite_number(required_entry(range, "to"));
  const std::uint64_t count = count_levels(range);
  if (count == 1 && from != to) {
    refuse(required_entry(range, "count"), "at least 2", "'from' and 'to' are both levels");
  }
  std::vector<language::Expression> levels;
  for (std::uint64_t step = 0; step < count; ++step) {
    const double level =
        point_between(from, to, static_cast<double>(step), static_cast<double>(count - 1));
    levels.push_back(
        {.kind = language::Expression::Kind::number, .number = level, .where = range.where});
  }
  return levels;
}

void check_numbers_only(const Setting& level) {
  if (level.kind == Kind::list) {
    for (const Setting& item : level.children) check_numbers_only(item);
  } else if (level.kind != Kind::boolean && (!level.is_number() || std::isnan(level.number))) {
    refuse(level, "a number",
           "a factor's levels are all text, or else numbers or lists of numbers");
  }
}

std::vector<language::Expression> read_listed_levels(const Setting& list) {
  const bool are_text = list.children.front().kind == Kind::text;
  std::vector<language::Expression> levels;
  for (const Setting& level : list.children) {
    if (are_text) {
      levels.push_back({.kind = language::Expression::Kind::text,
                        .text = as_level(level).text,
                        .where = level.where});
    } else {
      check_numbers_only(level);
      levels.push_back(as_expression(level));
    }
  }
  return levels;
}

Factor read_factor(const Setting& setting) {
  Factor factor{.name = setting.key};
  factor.levels = setting.kind == Kind::table ? expand_range(setting) : read_listed_levels(setting);
  std::vector<Name> located_labels;
  for (const language::Expression& level : factor.levels) {
    factor.labels.push_back(level.kind == language::Expression::Kind::text ? level.text
                                                                           : canonical(level));
    located_labels.push_back({factor.labels.back(), level.where});
  }
  refuse_repeats(located_labels, "level");
  return factor;
}

}  // namespace

std::vector<Factor> read_grid(const Setting& grid, std::size_t sources) {
  check_scenario_count(grid, sources);
  std::vector<Factor> factors;
  for (const Setting& factor : entries_of(grid)) factors.push_back(read_factor(factor));
  return factors;
}

Factor stepped_factor(const Setting& setting, double from, double step, std::size_t count) {
  constexpr int most_decimals = 15;
  double scale = 1;
  const auto is_whole = [&](double x) { return std::round(x * scale) / scale == x; };
  for (int decimals = 0; decimals < most_decimals && !(is_whole(from) && is_whole(step));
       ++decimals)
    scale *= 10;
  const bool are_decimals = is_whole(from) && is_whole(step);
  Factor factor{.name = setting.key};
  for (std::size_t k = 0; k < count; ++k) {
    const auto steps = static_cast<double>(k);
    const double level = are_decimals
                             ? (std::round(from * scale) + steps * std::round(step * scale)) / scale
                             : from + steps * step;
    factor.levels.push_back(
        {.kind = language::Expression::Kind::number, .number = level, .where = setting.where});
    factor.labels.push_back(canonical(factor.levels.back()));
  }
  return factor;
}

}  // namespace thetahat::experiment
