// The data, with what each method has fitted to them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/figures/fit_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;
using Key = plots::LegendEntry::Key;
using Form = store::MarginalPlot::Form;

constexpr std::size_t most_named_levels = 12;
constexpr plots::Style bar_style = plots::data_style.faded(0.25);
constexpr plots::Style row_style = plots::data_style.sized(2.4).faded(0.55);

struct Outcome {
  const PlottedFit* fit;
  const store::OutcomePlots* plot;
};
using Outcomes = std::vector<Outcome>;

/// The fits for which `has` is true, in groups that are `alike` and so can share a panel.
template <class Has, class Alike>
std::vector<Outcomes> grouped_outcomes(const FitFindings& fits, Has has, Alike alike) {
  std::vector<Outcomes> groups;
  for (const PlottedFit& fit : fits.plots) {
    for (const store::OutcomePlots& plot : fit.plot.outcomes) {
      if (!has(plot)) continue;
      const auto group = std::ranges::find_if(groups, [&](const Outcomes& others) {
        return others[0].fit->scenario == fit.scenario && others[0].plot->name == plot.name &&
               alike(*others[0].plot, plot);
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back({&fit, &plot});
    }
  }
  return groups;
}

/// What a chart's caption and legend must say of the fits in it.
class Contents {
 public:
  explicit Contents(const FactorialDesign& design)
      : design_(design), shown_(design.methods().size()) {}

  void add(const Outcomes& outcomes) {
    for (const Outcome& outcome : outcomes) {
      const store::PlotData& plot = outcome.fit->plot;
      shown_[outcome.fit->method] = true;
      is_predictive |= plot.is_predictive;
      if (plot.rows_drawn == plot.rows) continue;
      sample_note = fmt::format(" It rests on a sample of {} of the {} rows.",
                                grouped(plot.rows_drawn), grouped(plot.rows));
    }
  }

  void add_legend(plots::Chart& chart, bool of_curves) const {
    const std::vector<plots::LegendEntry> methods = design_.legend(shown_, of_curves);
    chart.legend.insert(chart.legend.begin(), methods.begin(), methods.end());
  }

  bool is_predictive = false;
  std::string sample_note;

 private:
  const FactorialDesign& design_;
  std::vector<bool> shown_;
};

void say_once(std::string& caption, const std::string& sentence) {
  if (caption.find(sentence) == std::string::npos)
    caption += (caption.empty() ? "" : " ") + sentence;
}

/// A bar of a discrete outcome stands over the whole numbers that it counts.
Mark bars_of(const store::MarginalPlot& marginal) {
  const store::Curve& observed = marginal.observed;
  const bool of_shares = marginal.form == Form::shares;
  Mark bars{Mark::Shape::boxes, bar_style};
  for (std::size_t i = 0; i + 1 < observed.x.size(); ++i) {
    const double gap = (observed.x[i + 1] - observed.x[i]) * (of_shares ? 0.08 : 0.02);
    const double back = of_shares ? 0.5 : 0;
    bars.add({observed.x[i] - back + gap, 0}, {observed.x[i + 1] - back - gap, observed.y[i]});
  }
  return bars;
}

/// A density with a pole must not flatten the histogram.
void limit_height(Panel& panel, const Outcomes& outcomes) {
  const double highest_bar = std::ranges::max(outcomes[0].plot->marginal.observed.y);
  for (const Outcome& outcome : outcomes) {
    for (const double height : outcome.plot->marginal.fitted.y) {
      if (height > 2 * highest_bar) panel.y.limits = {0, 2 * highest_bar};
    }
  }
}

Panel marginal_panel(const FactorialDesign& design, const Outcomes& outcomes,
                     std::string& caption) {
  const store::MarginalPlot& first = outcomes[0].plot->marginal;
  Panel panel{.title = design.title(outcomes[0].fit->scenario, ""),
              .x = {.label = outcomes[0].plot->name,
                    .is_whole = first.form == Form::shares,
                    .categories = first.levels},
              .y = {.from_zero = true},
              .height = 230};
  if (first.levels.size() > most_named_levels) {
    panel.x.categories.clear();
    panel.x.label += " (its levels, in order)";
  }
  if (first.share_beyond > 0)
    panel.subtitle =
        fmt::format("{:.2g}% of the rows lie beyond the axis", 100 * first.share_beyond);
  if (first.form == Form::survival) {
    panel.y = {.label = "share that lasts longer", .is_percent = true, .from_zero = true};
    panel.marks.push_back(mark_of(Mark::Shape::line, first.observed, plots::data_style.thick(1.3)));
    say_once(
        caption,
        "The steps are the data's own estimate, which allows for censoring: Kaplan and Meier's, or "
        "Turnbull's where it is not all on the right.");
  } else if (first.form == Form::dots) {
    panel.y.label = "density";
    panel.marks.push_back(mark_of(Mark::Shape::dots, first.observed, plots::data_style.sized(4)));
    panel.marks.back().shift = {0, -6};
    say_once(caption, "The dots along the axis are the data.");
  } else {
    panel.y.label = first.form == Form::shares ? "share of the rows" : "density";
    panel.y.is_percent = first.form == Form::shares;
    panel.marks.push_back(bars_of(first));
    limit_height(panel, outcomes);
    say_once(caption, "The grey bars are the data.");
  }
  for (std::size_t k = 0; k < outcomes.size(); ++k) {
    const store::Curve& fitted = outcomes[k].plot->marginal.fitted;
    const std::size_t method = outcomes[k].fit->method;
    if (first.form != Form::shares) {
      panel.marks.push_back(mark_of(Mark::Shape::line, fitted, plots::curve_style(method)));
      continue;
    }
    const plots::Point shift{fitted.x.size() > 15 ? 0 : dodge(k, outcomes.size(), 7), 0};
    if (first.levels.empty() && fitted.x.size() > 2) {
      panel.marks.push_back(
          mark_of(Mark::Shape::line, fitted, plots::series_style(method).thick(1)));
      panel.marks.back().shift = shift;
    }
    panel.marks.push_back(mark_of(Mark::Shape::dots, fitted, plots::series_style(method)));
    panel.marks.back().shift = shift;
  }
  return panel;
}

Panel regression_panel(const FactorialDesign& design, const Outcomes& outcomes,
                       std::string& caption) {
  const store::OutcomePlots& outcome = *outcomes[0].plot;
  const store::RegressionPlot& first = outcome.regression;
  const std::string& centre = first.centre;
  const bool has_covariate = !first.covariate.empty();
  const std::size_t method = outcomes[0].fit->method;
  Panel panel{.title = design.title(outcomes[0].fit->scenario,
                                    has_covariate ? "" : design.methods()[method]),
              .x = {.label = has_covariate ? first.covariate : "fitted " + centre},
              .y = {.label = outcome.name},
              .height = 230};
  for (const Outcome& each : outcomes) {
    const store::Curve& fitted = each.plot->regression.fitted;
    if (fitted.lower.empty() || outcomes.size() > 2) continue;
    panel.marks.push_back(
        limits_of(Mark::Shape::band, fitted, plots::series_style(each.fit->method).faded(0.13)));
    say_once(caption, fmt::format("A shaded band should hold {} of the rows.",
                                  percent(design.catalogue().level)));
  }
  panel.marks.push_back(
      mark_of(Mark::Shape::dots, first.rows,
              first.rows.x.size() > 100 ? row_style : row_style.sized(3).faded(0.8)));
  panel.marks.push_back(limits_of(Mark::Shape::segments, first.means, plots::data_style.thick(1)));
  panel.marks.push_back(mark_of(Mark::Shape::dots, first.means, plots::data_style));
  for (const Outcome& each : outcomes) {
    panel.marks.push_back(mark_of(Mark::Shape::line, each.plot->regression.fitted,
                                  plots::curve_style(each.fit->method)));
  }
  if (!first.rows.empty() && first.rows.x.size() < outcomes[0].fit->plot.rows_drawn)
    panel.subtitle = fmt::format("{} of the rows", grouped(first.rows.x.size()));
  for (const Outcome& each : outcomes) {
    if (has_covariate)
      say_once(caption, each.plot->regression.centre == "mean"
                            ? "A curve is the fitted mean."
                            : "The curve of " + design.quoted(each.fit->method) + " is its " +
                                  each.plot->regression.centre + ".");
  }
  say_once(caption, has_covariate ? ""
                                  : "Against a fitted " + centre +
                                        ", the straight line is where the outcome equals it.");
  if (!first.means.empty())
    say_once(caption,
             "A dot with a bar is the share among neighbouring rows, with Wilson's 95% interval.");
  return panel;
}

}  // namespace

void plot_marginals(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "The data and the fitted distributions"};
  Contents contents(fits.design);
  std::string caption;
  bool has_curves = false;
  for (const Outcomes& outcomes : grouped_outcomes(
           fits, [](const store::OutcomePlots&each) { return !each.marginal.observed.empty(); },
           [](const store::OutcomePlots&a, const store::OutcomePlots&b) {
             return a.marginal.observed == b.marginal.observed;
           })) {
    chart.panels.push_back(marginal_panel(fits.design, outcomes, caption));
    contents.add(outcomes);
    has_curves |= outcomes[0].plot->marginal.form != Form::shares;
  }
  contents.add_legend(chart, has_curves);
  if (contents.is_predictive)
    caption += " A method with a posterior shows its posterior predictive distribution.";
  add_chart(illustrations, "data", std::move(chart), caption + contents.sample_note);
}

void plot_regressions(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "The data and the fitted curves", .shares_x = true, .shares_y = true};
  Contents contents(fits.design);
  std::string caption;
  const auto alike = [](const store::OutcomePlots& one, const store::OutcomePlots& other) {
    const store::RegressionPlot &a = one.regression, &b = other.regression;
    return !a.covariate.empty() && a.covariate == b.covariate && a.rows == b.rows &&
           a.means == b.means;
  };
  for (const Outcomes& outcomes : grouped_outcomes(
           fits, [](const store::OutcomePlots& each) { return !each.regression.fitted.empty(); },
           alike)) {
    chart.panels.push_back(regression_panel(fits.design, outcomes, caption));
    contents.add(outcomes);
  }
  contents.add_legend(chart, true);
  if (contents.is_predictive)
    caption += " A method with a posterior shows its posterior predictive distribution.";
  add_chart(illustrations, "curves", std::move(chart), caption + contents.sample_note);
}

void plot_quantiles(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "Q-Q plots",
                     .shares_x = fits.design.scenarios() == 1,
                     .shares_y = fits.design.scenarios() == 1};
  Contents contents(fits.design);
  std::string caption = "Under the right model the dots follow the line. Tied values share a dot.";
  for (const Outcomes& outcomes : grouped_outcomes(
           fits, [](const store::OutcomePlots& each) { return !each.quantiles.empty(); },
           [](const store::OutcomePlots&, const store::OutcomePlots&) { return false; })) {
    const auto [fit, outcome] = outcomes[0];
    const store::Curve& quantiles = outcome->quantiles;
    const double low = std::min(quantiles.x.front(), quantiles.y.front());
    const double high = std::max(quantiles.x.back(), quantiles.y.back());
    chart.panels.push_back(
        {.title = fits.design.title(fit->scenario, fits.design.methods()[fit->method]),
         .x = {.label = outcome->has_residuals ? "normal quantile"
                                               : "fitted quantile of " + outcome->name},
         .y = {.label = outcome->has_residuals ? "residual of " + outcome->name : outcome->name},
         .marks = {{Mark::Shape::line, plots::reference_style, {{low, low}, {high, high}}},
                   mark_of(Mark::Shape::dots, quantiles,
                           plots::series_style(fit->method)
                               .sized(quantiles.x.size() > 40 ? 2.4 : 3.2)
                               .faded(0.8))},
         .height = 210});
    contents.add(outcomes);
    if (outcome->has_residuals)
      say_once(caption,
               "A residual is the normal quantile of a row's fitted distribution function.");
    if (outcome->is_censored)
      say_once(caption, "Censored rows have no dots, but count towards the places of the others.");
  }
  add_chart(illustrations, "qq", std::move(chart), caption + contents.sample_note);
}

}  // namespace thetahat::report
