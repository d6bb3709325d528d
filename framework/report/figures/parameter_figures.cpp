// What the data, and any prior, say of each parameter.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numerics/special.hpp"
#include "report/figures/fit_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;
using Key = plots::LegendEntry::Key;

constexpr plots::Style prior_style = plots::Style{.colour = "#777777"}.dashed("6 4");
constexpr plots::Style likelihood_style = plots::Style{.colour = "#111111"}.dashed("1.5 3");

std::string label_of(const FitFindings& fits, const store::Cell& cell, std::size_t place) {
  for (const Featured& featured : fits.estimands) {
    if (featured.name == cell.estimands[place].name && featured.place_in(cell) == place)
      return featured.label();
  }
  const store::EstimandEntry& estimand = cell.estimands[place];
  return estimand.argument.empty() ? estimand.name : estimand.argument;
}

/// A likelihood has no scale, so its peak is put at the height of the posterior's.
store::Curve scaled_likelihood(const store::EstimandPlot& plot) {
  store::Curve curve = plot.log_likelihood;
  double peak = 0;
  for (const double density : plot.posterior.y) {
    if (std::isfinite(density)) peak = std::max(peak, density);
  }
  for (double& y : curve.y) y = peak * std::exp(y);
  return curve;
}

Panel posterior_panel(const store::EstimandPlot& plot, std::size_t method) {
  const plots::Style style = plots::series_style(method);
  const store::Curve likelihood = scaled_likelihood(plot);
  Mark area{Mark::Shape::band, style.faded(0.18)};
  double peak = 0;
  for (std::size_t i = 0; i < plot.posterior.x.size(); ++i) {
    area.add({plot.posterior.x[i], 0}, {plot.posterior.x[i], plot.posterior.y[i]});
    if (std::isfinite(plot.posterior.y[i])) peak = std::max(peak, plot.posterior.y[i]);
  }
  Panel panel{.y = {.label = "density", .from_zero = true},
              .marks = {area, mark_of(Mark::Shape::line, plot.prior, prior_style),
                        mark_of(Mark::Shape::line, plot.posterior, style.thick(2)),
                        mark_of(Mark::Shape::line, likelihood, likelihood_style)},
              .height = 170};
  // A prior with a pole must not flatten the posterior.
  if (std::ranges::any_of(plot.prior.y, [=](double y) { return y > 1.5 * peak; }))
    panel.y.limits = {0, 1.5 * peak};
  return panel;
}

}  // namespace

void plot_likelihoods(const FitFindings& fits, Illustrations& illustrations) {
  const double level = fits.design.catalogue().level;
  const double drop = std::pow(numerics::normal_quantile((1 + level) / 2), 2) / 2;
  plots::Chart chart{.title = "Likelihood curves", .shares_y = true};
  std::vector<bool> shown(fits.design.methods().size());
  bool has_profile = false;
  for (const auto& [scenario, method, plot] : fits.plots) {
    for (const store::EstimandPlot& each : plot.estimands) {
      if (each.log_likelihood.empty() || !each.posterior.empty()) continue;
      const std::string title = fits.design.title(scenario, "");
      const std::string label = label_of(fits, fits.design.cell(scenario, method), each.estimand);
      auto panel = std::ranges::find_if(
          chart.panels, [&](const Panel& p) { return p.title == title && p.x.label == label; });
      if (panel == chart.panels.end()) {
        panel = chart.panels.insert(panel,
                                    {.title = title,
                                     .x = {.label = label},
                                     .y = {.label = "log likelihood",
                                           .limits = plots::Span{-std::max(2 * drop, 4.0), 0.25}},
                                     .marks = {plots::horizontal_rule(-drop)},
                                     .height = 130});
      }
      panel->marks.push_back(
          mark_of(Mark::Shape::line, each.log_likelihood, plots::curve_style(method)));
      shown[method] = true;
      has_profile |= each.is_profile;
    }
  }
  chart.legend = fits.design.legend(shown, true);
  add_chart(
      illustrations, "likelihood", std::move(chart),
      fmt::format(
          "The log likelihood, less its greatest value{}. It is above the dashed line within the "
          "likelihood-ratio {} interval. Where it is no parabola, a standard error says little.",
          has_profile ? ", with any other parameters at their best (the profile)" : "",
          percent(level)));
}

void plot_posteriors(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "Prior, likelihood and posterior"};
  bool has_prior = false, has_likelihood = false, has_profile = false;
  std::vector<bool> shown(fits.design.methods().size());
  for (const auto& [scenario, method, plot] : fits.plots) {
    for (const store::EstimandPlot& each : plot.estimands) {
      if (each.posterior.empty()) continue;
      Panel& panel = chart.panels.emplace_back(posterior_panel(each, method));
      panel.title = fits.design.title(scenario, fits.design.methods()[method]);
      panel.x.label = fits.design.cell(scenario, method).estimands[each.estimand].name;
      shown[method] = true;
      has_prior |= !each.prior.empty();
      has_likelihood |= !each.log_likelihood.empty();
      has_profile |= !each.log_likelihood.empty() && each.is_profile;
    }
  }
  chart.shares_x = fits.design.scenarios() == 1;
  if (has_prior) chart.legend.push_back({"prior", prior_style, Key::line});
  if (has_likelihood) chart.legend.push_back({"likelihood", likelihood_style, Key::line});
  const bool is_alone = std::ranges::count(shown, true) == 1;
  const plots::Style filled =
      is_alone ? plots::series_style(std::ranges::find(shown, true) - shown.begin())
               : plots::data_style;
  chart.legend.push_back({"posterior", filled.faded(0.35), Key::box});
  add_chart(
      illustrations, "posterior", std::move(chart),
      fmt::format("{}{}A posterior is smoothed from its points, and a prior is drawn where a "
                  "parameter has a proper one of its own.",
                  has_likelihood ? "The likelihood is scaled to the posterior's height. " : "",
                  has_profile ? "With several parameters it is the profile likelihood. " : ""));
}

void plot_traces(const FitFindings& fits, Illustrations& illustrations) {
  // From viridis, so that a chain is not taken for a method.
  constexpr std::array colours{"#440154", "#31688e", "#35b779", "#d8c419"};
  plots::Chart chart{.title = "Traces of the chains", .columns = 2};
  for (const Trace& trace : fits.traces) {
    Panel panel{.title = fits.design.title(trace.scenario, fits.design.methods()[trace.method]),
                .x = {.label = "draw", .is_whole = true},
                .y = {.label = trace.estimand},
                .height = 120};
    for (const std::vector<double>& chain : trace.chains) {
      const plots::Style style{
          .colour = colours[panel.marks.size() % colours.size()], .width = 0.6, .opacity = 0.7};
      if (chart.legend.size() == panel.marks.size())
        chart.legend.push_back(
            {fmt::format("chain {}", panel.marks.size() + 1), style.thick(2), Key::line});
      Mark& line = panel.marks.emplace_back(Mark{Mark::Shape::line, style});
      for (const double draw : chain)
        line.at.push_back({static_cast<double>(line.at.size() + 1), draw});
    }
    chart.panels.push_back(std::move(panel));
  }
  add_chart(illustrations, "traces", std::move(chart),
            "Chains that have mixed overlap, without trends or flat stretches." +
                shown_of(fits.traces.size(), fits.traceable, "trace"));
}

}  // namespace thetahat::report
