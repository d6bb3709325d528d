// What the plots of one fit show. A report has neither the data nor the plugins, so the worker
// computes it and attaches it to the fit. Its size does not grow with the rows.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace thetahat::store {

inline constexpr const char* plot_data_attachment = "portrait";
/// Later scenarios have no plot data, as a page would have no room for them.
inline constexpr std::size_t plotted_scenarios = 12;

struct Curve {
  std::vector<double> x, y;
  std::vector<double> lower, upper;  ///< around each y, or empty

  bool empty() const { return x.empty(); }
  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
  bool operator==(const Curve&) const = default;
};

/// An outcome's distribution over all rows, as observed and as fitted.
struct MarginalPlot {
  enum class Form {
    density,   ///< `observed` is a histogram: y is the height from its x to the next
    shares,    ///< of the values from each x up to the next, which are whole numbers
    survival,  ///< P(outcome > x); `observed` is the line through its steps
    dots,      ///< a density beside too few values for a histogram, which are the x of `observed`
  };

  Form form = Form::density;
  Curve observed, fitted;
  std::vector<std::string> levels;  ///< of an outcome that has them, for x = 0, 1, ...
  double share_beyond = 0;          ///< of the rows, those that lie outside `observed`
};

/// An outcome against its one covariate, or else against its fitted centre.
struct RegressionPlot {
  std::string covariate;  ///< or empty
  Curve rows;
  Curve means;   ///< in place of `rows`, for a 0/1 outcome: shares among neighbours, with Wilson's
                 ///< interval
  Curve fitted;  ///< with the middle of the fitted distribution, at the experiment's level
  std::string centre;  ///< what `fitted` is: "mean", "median" or "decision"
};

struct OutcomePlots {
  std::string name;
  MarginalPlot marginal;
  RegressionPlot regression;
  Curve quantiles;  ///< fitted and observed
  /// The rows differ in distribution, so `quantiles` are those of normal quantile residuals.
  bool has_residuals = false;
  bool is_censored = false;
};

struct EstimandPlot {
  std::size_t estimand = 0;  ///< its place in the cell
  Curve log_likelihood;      ///< less its maximum
  bool is_profile = false;   ///< there are other parameters, over which it is maximised
  Curve prior, posterior;    ///< densities
};

/// An outcome whose model has lags.
struct SeriesPlot {
  std::string name;
  /// The start of the first series, against the rows' places in it. `fitted` is the mean given the
  /// earlier rows, with the middle of that distribution.
  Curve observed, fitted;
  Curve autocorrelations;  ///< of the Pearson residuals, by lag, within all the series
  std::size_t residuals = 0;
};

struct PlotData {
  std::size_t rows = 0;
  std::size_t rows_drawn = 0;  ///< `outcomes` rest on a sample of so many
  bool is_predictive = false;  ///< what is fitted is averaged over a posterior
  std::vector<OutcomePlots> outcomes;
  std::vector<EstimandPlot> estimands;
  std::vector<SeriesPlot> series;
};

std::vector<double> pack_plot_data(PlotData plot);
/// None if the numbers are not plot data in this version's layout.
std::optional<PlotData> unpack_plot_data(std::span<const double> numbers);

}  // namespace thetahat::store
