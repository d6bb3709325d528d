#include "study/measures/precision.hpp"

#include <algorithm>
#include <cmath>

#include "study/measures/performance.hpp"

namespace thetahat::measures {
namespace {

bool is_proportion(const std::string& measure) {
  return measure.ends_with("coverage") || measure == "rejection" || measure == "no_interval" ||
         measure == "failure_rate";
}

/// Half the width of Wilson's 95% interval, over z.
double wilson_error(const Figure& observed) {
  constexpr double z_squared = 3.8415;
  const auto n = static_cast<double>(observed.replications);
  return std::sqrt(observed.value * (1 - observed.value) / n + z_squared / (4 * n * n)) /
         (1 + z_squared / n);
}

}  // namespace

std::optional<double> largest_error(const store::Store& store, const store::ScenarioEntry& scenario,
                                    std::uint64_t replications, const std::string& measure) {
  std::optional<double> largest;
  const auto consider = [&](const Figure& figure) {
    if (std::isnan(figure.mcse)) return;
    largest = std::max(
        {largest.value_or(0), figure.mcse, is_proportion(measure) ? wilson_error(figure) : 0});
  };
  for (const store::Cell& cell : scenario.cells) {
    const Performance performance = measure_performance(store, cell, replications);
    for (const EstimandPerformance& estimand : performance.estimands) {
      if (const Figure* figure = estimand.find(measure)) consider(*figure);
    }
    for (std::size_t k = 0; k < cell.scores.size(); ++k) {
      if (cell.scores[k].measure == measure) consider(performance.scores[k]);
    }
    if (measure == "failure_rate") consider(performance.failure_rate);
  }
  return largest;
}

/// The error falls as one over the root of the replications. An early guess at the need is rough,
/// so no step is more than fourfold.
std::uint64_t next_look(std::uint64_t replications, double error, double target) {
  constexpr double least_growth = 1.05, most_growth = 4;
  const double growth = std::clamp(std::pow(error / target, 2), least_growth, most_growth);
  return replications_a_look *
         static_cast<std::uint64_t>(
             std::ceil(growth * static_cast<double>(replications) / replications_a_look));
}

}  // namespace thetahat::measures
