// What a study's plots need, gathered while its measures are taken.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/figures/grid_plots.hpp"
#include "study/measures/performance.hpp"

namespace thetahat::report {

struct Replicate {
  double estimate, lower, upper, truth;
};

/// One method's results for one estimand, in one of the scenarios that are shown in full.
struct ScenarioDetail {
  static constexpr std::size_t bins = 100;

  std::vector<Replicate> early;  ///< the usable ones
  /// Of all replications, how many have their `truth_cdf` in each hundredth.
  std::array<std::uint64_t, bins> truth_cdfs{};
  measures::EstimandPerformance performance;

  /// How many replications have a `truth_cdf`, and the ECDF of those less the uniform's, at each
  /// hundredth from 0 to 1.
  double calibrations() const;
  std::vector<double> ecdf_differences() const;
};

/// By Dvoretzky, Kiefer and Wolfowitz, the ECDF of `count` values strays further than this from
/// their distribution function with at most this `chance`.
double ecdf_reach(double count, double chance);

struct EstimandFindings {
  Featured estimand;
  std::map<std::string, std::vector<Reading>, std::less<>> measures;  ///< by name
  std::vector<Reading> least_rmse;  ///< the root of the Cramér-Rao bound
  std::map<std::size_t, std::map<std::size_t, ScenarioDetail>>
      close_ups;  ///< by scenario, then method
};

struct StudyFindings {
  /// The design must outlive this.
  explicit StudyFindings(const Design& studied);

  /// Each of a cell's chunks, and then its performance.
  void see(std::size_t scenario, std::size_t method, const store::Block& chunk);
  void add(std::size_t scenario, std::size_t method, const measures::Performance& performance);
  void add_times(const store::Store& store);

  const Design& design;
  std::vector<std::size_t> close_scenarios;
  std::vector<EstimandFindings> estimands;
  std::vector<Quantity> losses;  ///< and `kl`
  std::vector<Reading> failure_rates, iterations, evaluations, microseconds;
  std::vector<double> rows;  ///< in each scenario, the most that a method has on average
};

}  // namespace thetahat::report
