// Where each method's estimates fall, and how their error divides into bias and variance.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/figures/study_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;
using Numbers = std::vector<double>;
using DetailsByMethod = std::map<std::size_t, ScenarioDetail>;
using Key = plots::LegendEntry::Key;

/// A row is one unit high, and y grows downwards.
constexpr double row_floor = 0.36, row_height = 0.78;

bool truth_varies(const DetailsByMethod& methods) {
  return std::ranges::any_of(methods, [](const auto& entry) {
    const measures::EstimandPerformance& performance = entry.second.performance;
    return performance.find("bias") != nullptr && !performance.fixed_truth;
  });
}

Numbers sorted_values(const ScenarioDetail& detail, bool as_errors) {
  Numbers values;
  for (const Replicate& each : detail.early) {
    const double value = as_errors ? each.estimate - each.truth : each.estimate;
    if (!std::isnan(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  return values;
}

double quantile(std::span<const double> sorted, double probability) {
  return sorted[std::lround(probability * (std::ssize(sorted) - 1))];
}

/// Without the outer half percent on each side, and at most six quartile ranges beyond a quartile.
void cover_bulk(plots::Span& range, const Numbers& sorted) {
  const auto first = std::ranges::find_if(sorted, [](double x) { return x > -INFINITY; });
  const std::span finite(first, std::find(first, sorted.end(), INFINITY));
  if (finite.empty()) return;
  const double low = quantile(finite, 0.25), high = quantile(finite, 0.75);
  const double reach = high > low ? 6 * (high - low) : INFINITY;
  range.from = std::min(range.from, std::max(quantile(finite, 0.005), low - reach));
  range.to = std::max(range.to, std::min(quantile(finite, 0.995), high + reach));
}

/// Bins would beat against estimates that lie on a lattice, so such estimates get a spike a value.
Mark histogram(std::span<const double> sorted, plots::Span range, double row, plots::Style style) {
  constexpr std::size_t most_spikes = 150;
  constexpr double spike_width = 1e-7;  // closer values, relative to the range, count as one
  std::map<double, double> counts;
  for (auto value = sorted.begin(); value != sorted.end() && counts.size() <= most_spikes;) {
    const auto next =
        std::upper_bound(value, sorted.end(), *value + spike_width * (range.to - range.from));
    counts[*value] = static_cast<double>(next - value);
    value = next;
  }
  const bool has_spikes =
      counts.size() <= std::clamp<std::size_t>(sorted.size() / 4, 1, most_spikes);
  const double bins = std::clamp(std::round(std::sqrt(std::ssize(sorted))), 10.0, 44.0);
  const double width = has_spikes ? 0 : (range.to - range.from) / bins;
  if (!has_spikes) {
    counts.clear();
    for (const double value : sorted)
      ++counts[range.from + width * std::min(std::floor((value - range.from) / width), bins - 1)];
  }
  double highest = 0;
  for (const auto& entry : counts) highest = std::max(highest, entry.second);
  Mark mark{has_spikes ? Mark::Shape::segments : Mark::Shape::boxes,
            style.thick(counts.size() > 40 ? 1.5 : 3).faded(0.75)};
  for (const auto& [left, count] : counts)
    mark.add({left, row + row_floor},
             {left + width, row + row_floor - row_height * count / highest});
  return mark;
}

Panel rows_of_methods(const FactorialDesign& design, std::size_t scenario,
                      const DetailsByMethod& methods, double row_pixels) {
  Panel panel{.title = design.title(scenario, ""), .height = row_pixels * std::ssize(methods) + 6};
  for (const auto& entry : methods) panel.y.categories.push_back(design.methods()[entry.first]);
  return panel;
}

Panel distribution_panel(const FactorialDesign& design, std::size_t scenario,
                         const DetailsByMethod& methods, const std::string& name) {
  const bool as_errors = truth_varies(methods);
  Panel panel = rows_of_methods(design, scenario, methods, methods.size() < 3 ? 64 : 44);
  panel.x.label = as_errors ? "estimate − truth" : "estimate of " + name;
  std::vector<Numbers> values;
  plots::Span range{INFINITY, -INFINITY};
  for (const auto& entry : methods)
    cover_bulk(range, values.emplace_back(sorted_values(entry.second, as_errors)));

  double row = 0, most_beyond = 0;
  for (const auto& [method, detail] : methods) {
    const Numbers& all = values[static_cast<std::size_t>(row)];
    const auto first = std::ranges::lower_bound(all, range.from);
    const std::span shown(first, std::upper_bound(first, all.end(), range.to));
    panel.marks.push_back(histogram(shown, range, row, plots::series_style(method)));
    if (!all.empty()) most_beyond = std::max(most_beyond, 1 - 1.0 * shown.size() / all.size());
    if (const auto truth = as_errors ? 0.0 : detail.performance.fixed_truth.value_or(NAN);
        !std::isnan(truth))
      panel.marks.push_back({Mark::Shape::segments,
                             plots::reference_style,
                             {{truth, row - 0.5}},
                             {{truth, row + 0.5}}});
    const measures::Figure* mean = detail.performance.find(as_errors ? "bias" : "mean");
    if (mean != nullptr && mean->value >= range.from && mean->value <= range.to)
      panel.marks.push_back(
          {Mark::Shape::dots, plots::data_style.hollow(), {{mean->value, row + row_floor}}});
    ++row;
  }
  if (most_beyond > 0.0105)
    panel.subtitle = fmt::format("up to {:.0f}% lie beyond the bars", std::ceil(100 * most_beyond));
  return panel;
}

/// Splits the MSE into the squared bias and the variance, whose divisor is then R.
Panel error_panel(const FactorialDesign& design, std::size_t scenario,
                  const DetailsByMethod& methods) {
  Panel panel = rows_of_methods(design, scenario, methods, 24);
  panel.x = {.label = "MSE", .from_zero = true};
  Mark errors{Mark::Shape::segments, plots::data_style.thick(1.2)};
  double row = -1;
  for (const auto& [method, detail] : methods) {
    ++row;
    const measures::Figure* bias = detail.performance.find("bias");
    const measures::Figure* mse = detail.performance.find("mse");
    if (bias == nullptr || mse == nullptr) continue;
    if (!std::isfinite(mse->value)) {
      panel.subtitle = "a row without a bar is missing or infinite";
      continue;
    }
    const plots::Style style = plots::series_style(method);
    const double squared = bias->value * bias->value;
    panel.marks.push_back({Mark::Shape::boxes, style, {{0, row - 0.33}}, {{squared, row + 0.33}}});
    panel.marks.push_back({Mark::Shape::boxes,
                           style.faded(0.35),
                           {{squared, row - 0.33}},
                           {{mse->value, row + 0.33}}});
    const Reading reading = reading_of(scenario, method, *mse);
    errors.add({std::max(reading.lower, 0.0), row}, {reading.upper, row});
  }
  if (!errors.at.empty()) panel.marks.push_back(std::move(errors));
  return panel;
}

}  // namespace

void plot_sampling_distributions(const FactorialDesign& design, const EstimandFindings& findings,
                                 Illustrations& illustrations) {
  const std::string& name = findings.estimand.label();
  plots::Chart chart{.title = "Sampling distribution of " + name};
  chart.legend = {{"mean", plots::data_style.hollow(), Key::dot}};
  if (findings.measures.contains("bias"))
    chart.legend.push_back({"truth", plots::reference_style, Key::line});
  bool has_any = false;
  for (const auto& [scenario, methods] : findings.details) {
    chart.panels.push_back(distribution_panel(design, scenario, methods, name));
    for (const auto& entry : methods) has_any |= !entry.second.early.empty();
  }
  if (!has_any) return;
  const std::string caption =
      "Each histogram is scaled to its own height, and may leave out the outer 1%. The panels' "
      "axes differ." +
      early_note(design) + shown_of(chart.panels.size(), design.scenarios(), "scenario");
  illustrations.push_back({"sampling-" + name, caption, std::move(chart)});
}

void plot_error_parts(const FactorialDesign& design, const EstimandFindings& findings,
                      Illustrations& illustrations) {
  const std::string& name = findings.estimand.label();
  plots::Chart chart{.title = "Bias and variance for " + name};
  chart.legend = {{"bias²", plots::data_style, Key::box},
                  {"variance", plots::data_style.faded(0.35), Key::box}};
  for (const auto& [scenario, methods] : findings.details)
    chart.panels.push_back(error_panel(design, scenario, methods));
  if (std::ranges::all_of(chart.panels, [](const Panel& panel) { return panel.marks.empty(); }))
    return;
  const std::string caption =
      fmt::format("The mean squared error is the squared bias plus the variance. {}{}",
                  monte_carlo_bars, shown_of(chart.panels.size(), design.scenarios(), "scenario"));
  illustrations.push_back({"mse-" + name, caption, std::move(chart)});
}

}  // namespace thetahat::report
