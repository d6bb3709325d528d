// What weighted observations say of their distribution, without a model.
#pragma once

#include <vector>

#include "study/store/plot_data.hpp"

namespace thetahat::plot_data {

/// The value is above `low` and at most `high`; or, if they are equal, it is just that.
struct SamplePoint {
  double low, high, weight;

  bool is_exact() const { return low == high; }
};
using SamplePoints = std::vector<SamplePoint>;

/// Where an estimated distribution function rises, from `before` to `after`.
struct Jump {
  double low, high, before, after;
};

/// The nonparametric maximum likelihood estimate. It is Kaplan and Meier's if all censoring is on
/// the right, and else Turnbull's, by his self-consistency algorithm.
std::vector<Jump> estimate_distribution(const SamplePoints& sightings);

/// The line through the steps of 1 - F, of which it keeps a few hundred.
store::Curve survival_steps(const std::vector<Jump>& jumps);

/// Probabilities, and the values that lie at them: (i - 1/2)/n for n exact values without ties.
/// Of many it keeps both tails, and some between.
store::Curve plotting_positions(const std::vector<Jump>& jumps);

// These two take exact values. They leave out what lies ten quartile ranges beyond a quartile.

/// A histogram, with Freedman and Diaconis's width rounded to 1, 2 or 5 times a power of ten.
store::MarginalPlot histogram_of(const SamplePoints& sightings);
/// The share at each whole number, or in each of some 30 runs of them. With `categories`, that of
/// each of 0 to categories - 1.
store::MarginalPlot shares_of(const SamplePoints& sightings, std::size_t categories);

}  // namespace thetahat::plot_data
