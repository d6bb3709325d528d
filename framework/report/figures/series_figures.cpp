// A fitted series, beside the autocorrelation of its residuals.
#include <fmt/core.h>

#include <cmath>

#include "base/numerics/special.hpp"
#include "report/figures/fit_figures.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

plots::Panel course_panel(const store::SeriesPlot& series, std::size_t method) {
  using Shape = plots::Mark::Shape;
  return {.x = {.label = "row", .is_whole = true},
          .y = {.label = series.name},
          .marks = {limits_of(Shape::band, series.fitted, plots::series_style(method).faded(0.13)),
                    mark_of(Shape::dots, series.observed, plots::data_style.sized(2.2).faded(0.7)),
                    mark_of(Shape::line, series.fitted, plots::curve_style(method).thick(1.2))},
          .height = 210};
}

plots::Panel autocorrelation_panel(const store::SeriesPlot& series, std::size_t method,
                                   double level) {
  const store::Curve& curve = series.autocorrelations;
  plots::Mark bars{plots::Mark::Shape::segments, plots::series_style(method).thick(3)};
  for (std::size_t k = 0; k < curve.x.size(); ++k)
    bars.add({curve.x[k], 0}, {curve.x[k], curve.y[k]});
  const double reach =
      numerics::normal_quantile((1 + level) / 2) / std::sqrt(static_cast<double>(series.residuals));
  return {.x = {.label = "lag", .is_whole = true, .from_zero = true},
          .y = {.label = "autocorrelation of the residuals"},
          .marks = {plots::horizontal_rule(-reach), plots::horizontal_rule(reach), bars},
          .height = 210};
}

}  // namespace

void plot_series(const FitFindings& fits, Illustrations& illustrations) {
  plots::Chart chart{.title = "The fitted series", .columns = 2};
  const double level = fits.design.catalogue().level;
  for (const PlottedFit& fit : fits.plots) {
    for (const store::SeriesPlot& series : fit.plot.series) {
      for (plots::Panel panel :
           {course_panel(series, fit.method), autocorrelation_panel(series, fit.method, level)}) {
        panel.title = fits.design.title(fit.scenario, fits.design.methods()[fit.method]);
        chart.panels.push_back(std::move(panel));
      }
    }
  }
  add_chart(
      illustrations, "series", std::move(chart),
      fmt::format(
          "On the left, the line is each row's mean given the rows before it, and a band should "
          "hold {0} of the rows; it shows up to 600 rows of the first series. "
          "On the right, a residual is a row less that mean, over its standard deviation. If the "
          "model has caught all the dependence, about {0} of the bars end between the rules.",
          percent(level)));
}

}  // namespace thetahat::report
