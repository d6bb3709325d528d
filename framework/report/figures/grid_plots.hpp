// Anything that each method has in each scenario, plotted against the grid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/figures/design.hpp"
#include "report/page/page.hpp"
#include "study/measures/moments.hpp"

namespace thetahat::report {

struct Reading {
  std::size_t scenario, method;
  double value, lower, upper;  ///< NaN for none
};

inline constexpr double monte_carlo_reach = 1.96;
/// With so many Monte Carlo errors on each side.
Reading reading_of(std::size_t scenario, std::size_t method, const measures::Figure& figure);
inline constexpr const char* monte_carlo_bars = "Error bars are 95% Monte Carlo intervals.";

struct Quantity {
  std::string label;
  std::vector<Reading> readings;
  std::string meaning;  ///< a sentence for the caption, or nothing
  std::optional<double> reference;
  bool is_share = false;
  bool from_zero = false;
  /// A second set, drawn hollow and dashed, and what the legend calls the two.
  std::vector<Reading> companions;
  std::string own_name, companions_name;
};

/// Quantities that belong together.
struct Topic {
  std::string name;     ///< for files
  std::string title;    ///< "Performance for mu"
  std::string subject;  ///< "mu", or empty
  std::string bars;     ///< a sentence on what the error bars are
  std::vector<Quantity> quantities;
};

/// With at most one factor, it is one chart with a panel for each quantity. With a few facets, each
/// quantity has a chart with a panel for each. A larger grid is a nested-loop plot.
void plot_against_grid(const Design& design, const Topic& topic, Illustrations& illustrations);

/// The readings with their intervals, joined by a line unless the panel has rows. `along`
/// gives each reading's place, on the y axis if the panel has rows.
void add_series(plots::Panel& panel, const std::vector<Reading>& readings,
                const std::vector<double>& along, plots::Style style, double shift);

/// How far to move one of `count` series, in pixels, so that they do not hide one another.
double dodge(std::size_t place, std::size_t count, double step);

}  // namespace thetahat::report
