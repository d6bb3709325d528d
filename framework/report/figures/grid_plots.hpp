// Anything that each method has in each scenario, plotted against the grid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/figures/factorial_design.hpp"
#include "report/page/page.hpp"
#include "study/measures/moments.hpp"

namespace thetahat::report {

/// One method's value in one scenario, with an interval.
struct Reading {
  std::size_t scenario, method;
  double value, lower, upper;  ///< NaN for none
};

inline constexpr double monte_carlo_z = 1.96;
/// A reading whose interval is `monte_carlo_z` Monte Carlo standard errors on each side.
Reading reading_of(std::size_t scenario, std::size_t method, const measures::Figure& figure);
inline constexpr const char* monte_carlo_bars = "Error bars are 95% Monte Carlo intervals.";

/// A measure or an estimate that is plotted against the factors, for every method.
struct PlottedQuantity {
  std::string label;
  std::vector<Reading> readings;
  std::string meaning;  ///< a sentence for the caption, or nothing
  std::optional<double> reference;
  bool is_proportion = false;
  bool from_zero = false;
  /// A second set of readings, drawn hollow and dashed, and the legend's names for both sets.
  std::vector<Reading> companions;
  std::string own_name, companions_name;
};

/// Quantities that belong together.
struct Topic {
  std::string name;     ///< for files
  std::string title;    ///< "Performance for mu"
  std::string subject;  ///< "mu", or empty
  std::string bars;     ///< a sentence on what the error bars are
  std::vector<PlottedQuantity> quantities;
};

/// With at most one factor, adds one chart with a panel for each quantity. With a few facets, adds
/// a chart for each quantity with a panel for each facet. A larger grid gets a nested-loop plot.
void plot_against_grid(const FactorialDesign& design, const Topic& topic,
                       Illustrations& illustrations);

/// The readings with their intervals, joined by a line unless the panel has rows. `along`
/// gives each reading's place, on the y axis if the panel has rows.
void add_series(plots::Panel& panel, const std::vector<Reading>& readings,
                const std::vector<double>& along, plots::Style style, double shift);

/// How far to move one of `count` series, in pixels, so that no series hides another.
double dodge(std::size_t place, std::size_t count, double step);

}  // namespace thetahat::report
