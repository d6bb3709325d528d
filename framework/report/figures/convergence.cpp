// RMSE against the number of rows, on logarithmic axes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/figures/study_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using Readings = std::vector<Reading>;
using Key = plots::LegendEntry::Key;

constexpr plots::Style bound_style = plots::reference_style.thick(1.3);

/// The factor whose first and last levels differ most in their rows, if any differ by a fifth.
const VaryingFactor* size_factor(const StudyFindings& study) {
  const VaryingFactor* best = nullptr;
  double widest = std::log(1.2);
  for (const VaryingFactor& factor : study.design.factors()) {
    if (factor.numbers.empty()) continue;
    const std::size_t last =
        std::ranges::find(factor.level_in, factor.levels.size() - 1) - factor.level_in.begin();
    const double change = std::abs(std::log(study.rows[last] / study.rows[0]));
    if (!(change > widest) || std::isinf(change)) continue;
    widest = change;
    best = &factor;
  }
  return best;
}

/// The least-squares slope of log RMSE on log rows. Scenarios are independent, so variances add.
measures::Figure slope_of(const Readings& readings, const std::vector<double>& rows) {
  double centre = 0;
  for (const double count : rows) centre += std::log(count) / std::ssize(rows);
  double spread = 0, product = 0, variance = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double x = std::log(rows[i]) - centre;
    spread += x * x;
    product += x * std::log(readings[i].value);
    variance += std::pow(x * (readings[i].upper / readings[i].value - 1) / monte_carlo_z, 2);
  }
  return {product / spread, std::sqrt(variance) / spread, 0};
}

struct Slice {
  Readings readings;
  std::vector<double> rows;
};

class ConvergencePlot {
 public:
  ConvergencePlot(const StudyFindings& study, const VaryingFactor& factor)
      : study_(study),
        facets_(study.design.facets_along(factor)),
        shown_(study.design.methods().size()) {}

  const Facets& facets() const { return facets_; }

  void add(const EstimandFindings& findings, std::size_t facet) {
    const std::string& setting = facets_.titles[facet];
    plots::Panel panel{
        .title = findings.estimand.label() + (setting.empty() ? "" : " at " + setting),
        .x = {.label = "rows", .is_logarithmic = true},
        .y = {.label = "RMSE", .is_logarithmic = true},
        .height = 220};
    for (std::size_t method = 0; method < shown_.size(); ++method) {
      const auto [readings, rows] = slice(findings.measures.at("rmse"), method, facet);
      if (readings.size() < 2) continue;
      shown_[method] = true;
      add_bound(panel, slice(findings.least_rmse, method, facet));
      add_series(panel, readings, rows, plots::series_style(method),
                 dodge(method, shown_.size(), 2));
      if (rows.size() <= 10) panel.x.ticks = rows;
      std::string slope = with_error(slope_of(readings, rows));
      if (slope.starts_with('-')) slope.replace(0, 1, "−");
      if (!slope.empty() && panel.keys.size() < 8)
        panel.keys.push_back({"slope " + slope, plots::series_style(method), Key::dot});
    }
    if (!panel.marks.empty()) chart_.panels.push_back(std::move(panel));
  }

  plots::Chart finish() {
    chart_.legend = study_.design.legend(shown_);
    if (has_bound_) chart_.legend.push_back({"Cramér-Rao bound", bound_style, Key::line});
    return std::move(chart_);
  }

 private:
  Slice slice(const Readings& all, std::size_t method, std::size_t facet) const {
    Slice own;
    for (const Reading& reading : all) {
      if (reading.method == method && facets_.facet_of[reading.scenario] == facet &&
          std::isnormal(reading.value) && study_.rows[reading.scenario] > 0) {
        own.readings.push_back(reading);
      }
    }
    std::ranges::stable_sort(own.readings, {},
                             [&](const Reading& r) { return study_.rows[r.scenario]; });
    for (const Reading& reading : own.readings) own.rows.push_back(study_.rows[reading.scenario]);
    return own;
  }

  void add_bound(plots::Panel& panel, const Slice& bound) {
    if (bound.rows.size() < 2) return;
    plots::Mark line{plots::Mark::Shape::line, bound_style};
    for (std::size_t i = 0; i < bound.rows.size(); ++i)
      line.at.push_back({bound.rows[i], bound.readings[i].value});
    panel.marks.insert(panel.marks.begin(), std::move(line));
    has_bound_ = true;
  }

  const StudyFindings& study_;
  Facets facets_;
  plots::Chart chart_{.title = "Error against the sample size"};
  std::vector<bool> shown_;
  bool has_bound_ = false;
};

}  // namespace

void plot_convergence(const StudyFindings& study, Illustrations& illustrations) {
  const VaryingFactor* const factor = size_factor(study);
  if (factor == nullptr || study.estimands.empty()) return;
  ConvergencePlot plot(study, *factor);
  const std::size_t count = plot.facets().titles.size();
  const std::vector<std::size_t> facets = spread_over(
      count, std::min<std::size_t>(6, FactorialDesign::most_panels / study.estimands.size()));
  for (const EstimandFindings& findings : study.estimands) {
    if (!findings.measures.contains("rmse")) continue;
    for (const std::size_t facet : facets) plot.add(findings, facet);
  }
  plots::Chart chart = plot.finish();
  if (chart.panels.empty()) return;
  illustrations.push_back(
      {"convergence",
       "Both axes are logarithmic, so an error that falls as one over the root of the rows has a "
       "slope "
       "of −0.5. Slopes are by least squares, with Monte Carlo errors in brackets." +
           shown_of(facets.size(), count, "setting"),
       std::move(chart)});
}

}  // namespace thetahat::report
