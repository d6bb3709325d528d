// Whether intervals and posteriors say what they should of the truth.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/figures/study_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;
using Key = plots::LegendEntry::Key;

constexpr plots::Style miss_style{.colour = "#111111", .width = 1.3};

/// The distance from the estimate to the truth, over the distance to the interval's end on that
/// side. The ratio exceeds 1 if the interval misses. For estimate +- z se, it is |error|/(z se).
double standardized_error(const Replicate& each) {
  constexpr double least_miss = 1 + 1e-9;
  constexpr double greatest_miss = 1e300;  // infinity stands for no interval
  if (!(each.lower <= each.upper)) return INFINITY;
  const double from =
      std::clamp(std::isfinite(each.estimate) ? each.estimate : each.truth, each.lower, each.upper);
  const double fraction =
      (each.truth - from) / ((each.truth > from ? each.upper : each.lower) - from);
  const bool covers = each.lower <= each.truth && each.truth <= each.upper;
  if (std::isnan(fraction)) return covers ? 0 : 2;
  return covers ? std::min(std::abs(fraction), 1.0)
                : std::clamp(std::abs(fraction), least_miss, greatest_miss);
}

/// The zip plot of Morris, White and Crowther (2019), with one interval for each percentile.
Panel zip_panel(const ScenarioDetail& detail, std::size_t method, double level,
                const std::string& name) {
  constexpr std::size_t most_intervals = 100;
  const std::optional<double> truth = detail.performance.fixed_truth;
  std::vector<std::pair<double, const Replicate*>> ranked;
  for (const Replicate& each : detail.early) {
    if (!std::isnan(each.truth)) ranked.emplace_back(standardized_error(each), &each);
  }
  std::ranges::sort(ranked);
  Mark covering{Mark::Shape::segments, plots::series_style(method).thick(1.3).faded(0.6)};
  Mark missing{Mark::Shape::segments, miss_style};
  const std::size_t count = std::min(ranked.size(), most_intervals);
  for (std::size_t i = 0; i < count; ++i) {
    const double fraction = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    const auto [error, each] = ranked[static_cast<std::size_t>(fraction * std::ssize(ranked))];
    const double origin = truth ? 0 : each->truth;
    if (!std::isinf(error))
      (error <= 1 ? covering : missing)
          .add({each->lower - origin, fraction}, {each->upper - origin, fraction});
  }
  return {.subtitle = "coverage " + with_error(*detail.performance.find("coverage")),
          .x = {.label = truth ? "interval for " + name : "interval − truth"},
          .y = {.label = "percentile", .is_percent = true, .limits = plots::Span{0, 1}},
          .marks = {covering, missing,
                    plots::vertical_rule(truth.value_or(0), plots::data_style.thick(1)),
                    plots::horizontal_rule(level)},
          .height = 160};
}

/// One range for a scenario's panels, which a few very long intervals may not stretch.
void use_one_range(std::span<Panel> panels) {
  plots::Span range{INFINITY, -INFINITY};
  for (const Panel& panel : panels) {
    std::vector<double> ends;
    for (const Mark& mark : std::span(panel.marks).first(3)) {
      for (const plots::Point end : mark.at) ends.push_back(end.x);
      for (const plots::Point end : mark.to) ends.push_back(end.x);
    }
    std::erase_if(ends, [](double end) { return !std::isfinite(end); });
    if (ends.empty()) continue;
    std::ranges::sort(ends);
    const double low = ends[ends.size() / 10], high = ends[ends.size() - 1 - ends.size() / 10];
    const double reach = high > low ? 1.5 * (high - low) : INFINITY, truth = panel.marks[2].at[0].x;
    range = {std::min({range.from, std::max(ends.front(), low - reach), truth}),
             std::max({range.to, std::min(ends.back(), high + reach), truth})};
  }
  const double margin = 0.03 * (range.to - range.from);
  for (Panel& panel : panels) panel.x.limits = {range.from - margin, range.to + margin};
}

bool has_coverage(const std::pair<const std::size_t, ScenarioDetail>& entry) {
  return entry.second.performance.find("coverage") != nullptr;
}

Mark ecdf_difference(const ScenarioDetail& detail, std::size_t method) {
  Mark line{Mark::Shape::line, plots::curve_style(method).thick(1.6)};
  for (const double difference : detail.ecdf_differences())
    line.at.push_back({static_cast<double>(line.at.size()) / ScenarioDetail::bins, difference});
  return line;
}

}  // namespace

void plot_zips(const FactorialDesign& design, const EstimandFindings& findings,
               Illustrations& illustrations) {
  if (findings.details.empty()) return;
  const std::string& name = findings.estimand.label();
  const std::size_t methods = std::ranges::count_if(findings.details.begin()->second, has_coverage);
  if (methods == 0) return;
  plots::Chart chart{.title = "Zip plot of the intervals for " + name, .shares_y = true};
  chart.legend = {{"misses the truth", miss_style, Key::line},
                  {percent(design.catalogue().level), plots::reference_style, Key::line}};
  if (methods >= 2 && methods <= 4) chart.columns = methods;
  const std::vector<std::size_t> chosen = spread_over(
      findings.details.size(),
      std::clamp<std::size_t>(FactorialDesign::most_panels / methods, 1, methods > 1 ? 4 : 6));
  for (const std::size_t place : chosen) {
    const auto& [scenario, details] = *std::next(findings.details.begin(), place);
    const std::size_t first = chart.panels.size();
    for (const auto& entry : details) {
      if (!has_coverage(entry)) continue;
      chart.panels.push_back(zip_panel(entry.second, entry.first, design.catalogue().level, name));
      chart.panels.back().title = design.title(scenario, design.methods()[entry.first]);
    }
    use_one_range(std::span(chart.panels).subspan(first));
  }
  const std::string caption =
      "Intervals are ranked by how nearly they miss the truth, and one is drawn for each "
      "percentile. The "
      "black ones should start at the dashed line; a gap at the top is fits without an interval." +
      early_note(design) + shown_of(chosen.size(), design.scenarios(), "scenario");
  illustrations.push_back({"zip-" + name, caption, std::move(chart)});
}

void plot_calibration(const FactorialDesign& design, const EstimandFindings& findings,
                      Illustrations& illustrations) {
  constexpr plots::Style band_style = plots::data_style.faded(0.13);
  const std::string& name = findings.estimand.label();
  plots::Chart chart{.title = "Calibration of the posterior of " + name, .shares_y = true};
  std::vector<bool> shown(design.methods().size());
  bool has_fixed_truth = false;
  for (const auto& [scenario, details] : findings.details) {
    Panel panel{
        .title = design.title(scenario, ""),
        .x = {.label = "posterior probability below the truth", .limits = plots::Span{0, 1}},
        .y = {.label = "ECDF − uniform"}};
    double fewest = INFINITY;
    for (const auto& [method, detail] : details) {
      const double count = detail.calibrations();
      if (count == 0) continue;
      panel.marks.push_back(ecdf_difference(detail, method));
      fewest = std::min(fewest, count);
      shown[method] = true;
      has_fixed_truth |= detail.performance.fixed_truth.has_value();
    }
    if (panel.marks.empty()) continue;
    const double reach = dkw_half_width(fewest, 0.05);
    panel.marks.insert(
        panel.marks.begin(),
        {{Mark::Shape::boxes, band_style, {{0, -reach}}, {{1, reach}}}, plots::horizontal_rule(0)});
    chart.panels.push_back(std::move(panel));
  }
  if (chart.panels.empty()) return;
  chart.legend = design.legend(shown, true);
  chart.legend.push_back({"95% band for a whole curve", band_style, Key::box});
  const std::string caption = fmt::format(
      "If the truth is drawn from the prior, a correct posterior puts a uniform probability below "
      "it, and "
      "its curve stays in the band.{}{}",
      has_fixed_truth ? " Here the truth is fixed, so even a correct one need not." : "",
      shown_of(chart.panels.size(), design.scenarios(), "scenario"));
  illustrations.push_back({"calibration-" + name, caption, std::move(chart)});
}

}  // namespace thetahat::report
