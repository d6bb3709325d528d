#include "report/figures/nested_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;

/// With more scenarios, a step is too narrow to show an interval.
constexpr std::size_t most_with_intervals = 200;

/// Scenarios count from 1, as in the tables, and each has a step one unit wide.
double left_of(std::size_t scenario) { return static_cast<double>(scenario) + 0.5; }

plots::Axis scenario_axis(const FactorialDesign& design) {
  return {.is_whole = true, .limits = plots::Span{left_of(0), left_of(design.scenarios())}};
}

void add_steps(Panel& panel, const FactorialDesign& design, const std::vector<Reading>& readings,
               bool is_dashed) {
  const bool has_intervals = design.scenarios() <= most_with_intervals;
  for (std::size_t method = 0; method < design.methods().size(); ++method) {
    const plots::Style style = plots::series_style(method).thick(has_intervals ? 1.4 : 1);
    Mark line{Mark::Shape::line, is_dashed ? style.dashed("2 2") : style.faded(0.85)};
    Mark band{Mark::Shape::band, style.faded(0.18)};
    for (const Reading& reading : readings) {
      if (reading.method != method) continue;
      if (!line.at.empty() && line.at.back().x != left_of(reading.scenario)) {
        line.at.push_back({NAN, NAN});
        band.add({NAN, NAN}, {NAN, NAN});
      }
      for (const double x : {left_of(reading.scenario), left_of(reading.scenario + 1)}) {
        line.at.push_back({x, std::isfinite(reading.value) ? reading.value : NAN});
        if (has_intervals) band.add({x, reading.lower}, {x, reading.upper});
      }
    }
    if (has_intervals && !is_dashed) panel.marks.insert(panel.marks.begin(), std::move(band));
    panel.marks.push_back(std::move(line));
  }
}

Panel quantity_panel(const FactorialDesign& design, const PlottedQuantity& quantity) {
  Panel panel{.title = quantity.label,
              .x = scenario_axis(design),
              .y = {.is_percent = quantity.is_proportion, .from_zero = quantity.from_zero},
              .height = 130};
  add_steps(panel, design, quantity.companions, true);
  add_steps(panel, design, quantity.readings, false);
  if (quantity.reference) panel.marks.push_back(plots::horizontal_rule(*quantity.reference));
  const auto undrawn = std::ranges::count_if(
      quantity.readings, [](const Reading& reading) { return !std::isfinite(reading.value); });
  if (undrawn > 0)
    panel.subtitle = fmt::format("{} missing or infinite", counted(undrawn, "value"));
  return panel;
}

std::string describe(const VaryingFactor& factor) {
  constexpr std::size_t most = 12;
  std::string text = factor.name + " = " + factor.levels[0];
  for (std::size_t i = 1; i < std::min(factor.levels.size(), most) - 1; ++i)
    text += ", " + factor.levels[i];
  return text + (factor.levels.size() > most ? ", …, " : ", ") + factor.levels.back();
}

/// Each factor has a strip one unit high, with its steps below and its name above.
Panel factor_panel(const FactorialDesign& design) {
  constexpr double rise = 0.45;
  const auto count = static_cast<double>(design.factors().size());
  Panel panel{.x = scenario_axis(design),
              .y = {.is_bare = true, .limits = plots::Span{-0.12, count}},
              .height = 42 * count + 6};
  panel.x.label = "scenario";
  double floor = count;
  for (const VaryingFactor& factor : design.factors()) {
    --floor;
    Mark steps{Mark::Shape::line, plots::data_style.thick(1)};
    for (std::size_t scenario = 0; scenario < design.scenarios(); ++scenario) {
      const double y = floor + rise * factor.level_in[scenario] / (std::ssize(factor.levels) - 1);
      steps.at.push_back({left_of(scenario), y});
      steps.at.push_back({left_of(scenario + 1), y});
    }
    panel.marks.push_back(std::move(steps));
    panel.labels.push_back({{0, floor + rise + 0.03}, describe(factor)});
  }
  return panel;
}

}  // namespace

std::string add_nested_loop(const FactorialDesign& design,
                            std::span<const PlottedQuantity> quantities, plots::Chart& chart) {
  chart.columns = 1;
  chart.is_wide = true;
  for (const PlottedQuantity& quantity : quantities)
    chart.panels.push_back(quantity_panel(design, quantity));
  chart.panels.push_back(factor_panel(design));
  return fmt::format(
      "All {} side by side: the steps at the bottom rise through each factor's levels. "
      "Where methods coincide, the last is on top.{}",
      counted(design.scenarios(), "scenario"),
      design.scenarios() <= most_with_intervals ? " Shading shows the intervals." : "");
}

}  // namespace thetahat::report
