// The plots of the comparison by elpd_loo, and of predictive checks.
#include <algorithm>
#include <cmath>

#include "report/figures/fit_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

constexpr std::size_t most_loo_rivals = 40;
constexpr double replicate_bins = 40;
/// A histogram leaves out this share of the replicates at each end.
constexpr double unplotted_replicates = 0.002;
/// Replicates that differ by this fraction are one value, but for rounding.
constexpr double same_replicate = 1e-9;

plots::Panel loo_panel(const FactorialDesign& design, const std::vector<LooReading>& rivals) {
  plots::Panel panel{.title = design.title(rivals[0].scenario, ""),
                     .x = {.label = "elpd_loo below the best"},
                     .marks = {plots::vertical_rule(0)}};
  for (std::size_t k = 0; k < std::min(rivals.size(), most_loo_rivals); ++k) {
    const LooReading& own = rivals[k];
    panel.y.categories.push_back(design.cell(own.scenario, own.method).method);
    add_series(
        panel,
        {{own.scenario, own.method, own.gap, own.gap - 2 * own.gap_se, own.gap + 2 * own.gap_se}},
        {static_cast<double>(k)}, plots::series_style(own.method), 0);
  }
  panel.height = 24.0 * std::ssize(panel.y.categories) + 8;
  return panel;
}

/// A statistic with few values gets a bar for each, and a whole number gets bins of whole widths.
plots::Mark replicate_histogram(std::span<const double> sorted, plots::Style style) {
  const auto count = static_cast<double>(sorted.size());
  const auto cut = static_cast<std::size_t>(unplotted_replicates * count);
  sorted = sorted.subspan(cut, sorted.size() - 2 * cut);
  double least_step = infinity;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const double step = sorted[i] - sorted[i - 1];
    if (step > same_replicate * std::abs(sorted[i])) least_step = std::min(least_step, step);
  }
  if (least_step == infinity) least_step = std::max(std::abs(sorted[0]), 1.0) / replicate_bins;
  const double range = sorted.back() - sorted.front();
  const double width = least_step * std::max(std::ceil(range / replicate_bins / least_step), 1.0);
  const double first = sorted.front() - least_step / 2;
  plots::Mark bars{plots::Mark::Shape::boxes, style};
  for (double bin = 0; !sorted.empty() && bin <= replicate_bins + 1; ++bin) {
    const double end = first + (bin + 1) * width;
    const std::size_t inside = std::ranges::lower_bound(sorted, end) - sorted.begin();
    if (inside > 0) bars.add({end - width, 0}, {end, static_cast<double>(inside) / count});
    sorted = sorted.subspan(inside);
  }
  return bars;
}

}  // namespace

void plot_loo(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "Ranking by leave-one-out prediction"};
  for (const std::vector<LooReading>& rivals : fits.predictive.loo_rivals) {
    if (rivals.size() > 1) chart.panels.push_back(loo_panel(fits.design, rivals));
  }
  add_chart(illustrations, "loo", std::move(chart),
            "Bars reach two standard errors of the paired difference to each side. Within 4 of the "
            "best, a model predicts about as well.");
}

void plot_checks(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "Predictive checks"};
  for (const CheckReading& check : fits.predictive.checks) {
    if (check.replicates.empty() || !std::isfinite(check.observed)) continue;
    const std::string& method = fits.design.cell(check.scenario, check.method).method;
    const plots::Style style = plots::series_style(check.method).faded(0.45);
    plots::Mark bars = replicate_histogram(check.replicates, style);
    double top = 0;
    for (const plots::Point& corner : bars.to) top = std::max(top, corner.y);
    const plots::Mark observed{plots::Mark::Shape::segments,
                               plots::data_style.thick(2),
                               {{check.observed, 0}},
                               {{check.observed, top}}};
    chart.panels.push_back({.title = fits.design.title(check.scenario, method),
                            .subtitle = "p = " + p_value_text(check.p_value),
                            .x = {.label = check.name},
                            .y = {.is_bare = true, .from_zero = true},
                            .marks = {std::move(bars), observed},
                            .height = 130});
  }
  using Key = plots::LegendEntry::Key;
  chart.legend = {{"observed", plots::data_style.thick(2), Key::line},
                  {"replicates", plots::data_style.faded(0.45), Key::box}};
  add_chart(illustrations, "checks", std::move(chart),
            "Each statistic of the data, among those of data drawn from the fitted model. A line "
            "far in a tail shows something that the model does not reproduce.");
}

}  // namespace thetahat::report
