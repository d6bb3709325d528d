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

  std::vector<Replicate> early;  ///< the usable fits among the early replications
  /// Of all replications, how many have their `truth_cdf` in each hundredth.
  std::array<std::uint64_t, bins> truth_cdfs{};
  measures::EstimandPerformance performance;

  /// How many replications have a `truth_cdf`.
  double calibrations() const;
  /// The ECDF of `truth_cdf` less the uniform cdf, at each hundredth from 0 to 1. For a calibrated
  /// posterior the difference is only noise (Cook, Gelman and Rubin 2006; Talts and others 2018).
  std::vector<double> ecdf_differences() const;
};

/// The half-width of a band about a cdf that the ECDF of `count` draws leaves with probability at
/// most `chance` (Dvoretzky, Kiefer and Wolfowitz 1956, with the constant of Massart 1990).
double dkw_half_width(double count, double chance);

struct EstimandFindings {
  Featured estimand;
  std::map<std::string, std::vector<Reading>, std::less<>> measures;  ///< by name
  std::vector<Reading> least_rmse;  ///< the root of the Cramér-Rao bound
  std::map<std::size_t, std::map<std::size_t, ScenarioDetail>>
      details;  ///< by scenario, then method
};

struct StudyFindings {
  /// The design must outlive this object.
  explicit StudyFindings(const FactorialDesign& studied);

  /// Add each of a cell's chunks, and then the cell's performance.
  void add_chunk(std::size_t scenario, std::size_t method, const store::Block& chunk);
  void add(std::size_t scenario, std::size_t method, const measures::Performance& performance);
  void add_times(const store::Store& store);

  const FactorialDesign& design;
  std::vector<std::size_t> detailed_scenarios;
  std::vector<EstimandFindings> estimands;
  std::vector<PlottedQuantity> losses;  ///< the user's losses, and `kl`
  std::vector<Reading> failure_rates, iterations, evaluations, microseconds;
  std::vector<double> rows;  ///< by scenario, the largest of the methods' mean numbers of rows
};

}  // namespace thetahat::report
