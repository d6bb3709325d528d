#include "report/figures/fit_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;
using Readings = std::vector<Reading>;

std::string interval_note(const FactorialDesign& design) {
  return fmt::format("Bars are {} intervals.", percent(design.catalogue().level));
}

/// An estimate with nothing to be compared with is left to the table.
void plot_estimates(const FitFindings& fits, Illustrations& illustrations) {
  Topic topic{"estimates", "Estimates", "", interval_note(fits.design)};
  for (PlottedQuantity quantity : fits.estimates) {
    const auto is_finite = [](const Reading& reading) { return std::isfinite(reading.value); };
    const Readings& truths = quantity.companions;
    const bool is_element =
        quantity.label.find('[') != std::string::npos && !quantity.label.ends_with("[intercept]");
    if (is_element && fits.design.scenarios() == 1) continue;
    if (std::ranges::count_if(quantity.readings, is_finite) < (truths.empty() ? 2 : 1)) continue;
    quantity.companions_name = "truth";
    if (!truths.empty() &&
        std::ranges::count(truths, truths[0].value, &Reading::value) == std::ssize(truths)) {
      quantity.reference = truths[0].value;
      quantity.meaning = "A dashed line marks the truth.";
      quantity.companions.clear();
    }
    topic.quantities.push_back(std::move(quantity));
  }
  plot_against_grid(fits.design, topic, illustrations);
}

Panel array_panel(const std::vector<const ArrayEstimate*>& rivals) {
  Panel panel{.x = {.label = "estimate"}};
  if (rivals[0]->has_intercept) panel.marks.push_back(plots::vertical_rule(0));
  std::vector<std::string>& rows = panel.y.categories;
  std::vector<std::vector<double>> places(rivals.size());
  for (std::size_t k = 0; k < rivals.size(); ++k) {
    for (const std::string& element : rivals[k]->elements) {
      places[k].push_back(static_cast<double>(std::ranges::find(rows, element) - rows.begin()));
      if (places[k].back() == std::ssize(rows)) rows.push_back(element);
    }
    if (rivals[k]->length > rivals[k]->elements.size())
      panel.subtitle =
          fmt::format("the first {} of {}", rivals[k]->elements.size(), grouped(rivals[k]->length));
  }
  for (std::size_t k = 0; k < rivals.size(); ++k) {
    add_series(panel, rivals[k]->readings, places[k], plots::series_style(rivals[k]->method),
               dodge(k, rivals.size(), 8));
  }
  panel.height = std::ssize(rows) * (8.0 * std::ssize(rivals) + 10) + 8;
  return panel;
}

void plot_arrays(const FitFindings& fits, Illustrations& illustrations) {
  std::map<std::pair<std::size_t, std::string>, std::vector<const ArrayEstimate*>> by_name;
  for (const ArrayEstimate& each : fits.arrays)
    by_name[{each.scenario, each.array}].push_back(&each);
  plots::Chart chart{.title = "Estimates of arrays", .columns = 2};
  std::vector<bool> shown(fits.design.methods().size());
  for (const auto& [key, rivals] : by_name) {
    if (rivals.size() == 1 && rivals[0]->length == 1) continue;
    chart.panels.push_back(array_panel(rivals));
    chart.panels.back().title = fits.design.title(key.first, key.second);
    for (const ArrayEstimate* each : rivals) shown[each->method] = true;
  }
  chart.legend = fits.design.legend(shown);
  add_chart(illustrations, "arrays", std::move(chart), interval_note(fits.design));
}

/// `sign` is 1 if the least is best, and -1 if the greatest is.
Panel ranking_panel(const FactorialDesign& design, Readings rivals, double sign,
                    const std::string& label) {
  rivals.resize(std::min<std::size_t>(rivals.size(), 40));
  Panel panel{.title = design.title(rivals[0].scenario, ""),
              .x = {.label = label, .from_zero = true},
              .height = 24.0 * std::ssize(rivals) + 8};
  for (const Reading& rival : rivals) {
    const plots::Point end{sign * (rival.value - rivals[0].value),
                           static_cast<double>(panel.y.categories.size())};
    const plots::Style style = plots::series_style(rival.method);
    panel.y.categories.push_back(design.cell(rival.scenario, rival.method).method);
    panel.marks.push_back({Mark::Shape::segments, style.thick(2), {{0, end.y}}, {end}});
    panel.marks.push_back({Mark::Shape::dots, style.sized(4), {end}});
    panel.labels.push_back(
        {end, end.x == 0 ? "best" : rounded_to_place(end.x, end.x < 10 ? -2 : -1), true});
  }
  // Room for the longest bar's label.
  const double reach = std::max(1.25 * sign * (rivals.back().value - rivals[0].value), 4.0);
  panel.x.limits = {-0.03 * reach, reach};
  return panel;
}

void plot_ranking(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "Ranking by AIC"};
  for (const Readings& rivals : fits.aic_rivals())
    chart.panels.push_back(ranking_panel(fits.design, rivals, 1, "AIC above the best"));
  add_chart(illustrations, "ranking", std::move(chart),
            "Within 2 of the best, a model is about as good; beyond 10 it has little support.");
}

void plot_evidence(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "Ranking by evidence"};
  for (const Readings& rivals : fits.evidence_rivals()) {
    // Rivals whose log evidences are closer than this are one model, by several estimators.
    constexpr double least_difference = 0.05;
    if (rivals.front().value - rivals.back().value < least_difference) continue;
    chart.panels.push_back(ranking_panel(fits.design, rivals, -1, "log evidence below the best"));
  }
  add_chart(illustrations, "evidence", std::move(chart),
            "The gap is the log of a Bayes factor: a gap of 3 is a factor of 20. It depends on the "
            "priors.");
}

void plot_evaluations(const FitFindings& fits, Illustrations& illustrations) {
  const auto is_finite = [](const Reading& reading) { return std::isfinite(reading.value); };
  if (std::ranges::count_if(fits.log_likelihoods, is_finite) < 2) return;
  plot_against_grid(fits.design,
                    {"log-likelihood",
                     "Log likelihood",
                     "",
                     "Nothing is estimated: it is evaluated at the given values.",
                     {{"log likelihood", fits.log_likelihoods}}},
                    illustrations);
}

}  // namespace

Mark mark_of(Mark::Shape shape, const store::Curve& curve, plots::Style style) {
  Mark mark{shape, style};
  for (std::size_t i = 0; i < curve.x.size(); ++i) mark.at.push_back({curve.x[i], curve.y[i]});
  return mark;
}

Mark limits_of(Mark::Shape shape, const store::Curve& curve, plots::Style style) {
  Mark mark{shape, style};
  for (std::size_t i = 0; i < curve.lower.size(); ++i)
    mark.add({curve.x[i], curve.lower[i]}, {curve.x[i], curve.upper[i]});
  return mark;
}

void add_chart(Illustrations& illustrations, std::string name, plots::Chart chart,
               std::string caption) {
  if (chart.panels.empty()) return;
  caption += shown_of(FactorialDesign::most_panels, chart.panels.size(), "panel");
  chart.panels.resize(std::min(chart.panels.size(), FactorialDesign::most_panels));
  illustrations.push_back({std::move(name), std::move(caption), std::move(chart)});
}

void illustrate_fits(const FitFindings& fits, Page& page) {
  // Over a grid, the estimates in all scenarios matter more than the data in a few.
  const bool has_grid = fits.design.scenarios() > 4;
  if (has_grid) plot_estimates(fits, page.illustrations);
  for (const auto plot :
       {plot_evaluations, plot_posteriors, plot_series, plot_regressions, plot_marginals,
        plot_quantiles, plot_ranking, plot_evidence, plot_loo, plot_checks, plot_estimates,
        plot_arrays, plot_likelihoods, plot_traces}) {
    if (!has_grid || plot != plot_estimates) plot(fits, page.illustrations);
  }
  if (!fits.plots.empty() && fits.design.scenarios() > store::plotted_scenarios) {
    page.omissions.push_back(
        fmt::format("Data and curves are plotted for the first {} of the {} only.",
                    store::plotted_scenarios, counted(fits.design.scenarios(), "scenario")));
  }
}

}  // namespace thetahat::report
