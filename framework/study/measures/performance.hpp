// The performance measures of one method in one scenario, with Monte Carlo standard errors, after
// Morris, White and Crowther (2019). docs/results.md gives the formulas.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "study/measures/failures.hpp"
#include "study/measures/moments.hpp"
#include "study/store/catalogue.hpp"
#include "study/store/store.hpp"

namespace thetahat::measures {

/// Figures that only a plot needs are taken from this many replications, to keep long studies fast.
/// Replications are independent, so the first ones are a random sample.
inline constexpr std::uint64_t early_replications = 4096;

struct Measure {
  std::string name;
  Figure figure;
};

struct EstimandPerformance {
  /// The measures that apply, in the tables' order: without a truth there is no bias, and so on.
  std::vector<Measure> measures;
  /// The truth, if it is the same in every replication.
  std::optional<double> fixed_truth;
  /// One replication among many supplies so much of the squared error that the estimator may have
  /// no variance, and then the Monte Carlo errors mean little.
  bool variance_in_doubt = false;
  std::uint64_t without_p_value =
      0;  ///< of a test: the usable fits that lack one, and so do not reject

  /// Null if the measure does not apply.
  const Figure* find(std::string_view name) const;
};

struct Performance {
  std::vector<EstimandPerformance> estimands;  ///< one for each of the cell's estimands
  std::vector<Figure> scores;                  ///< the mean of each of the cell's scores
  std::uint64_t usable_fits = 0;
  Figure failure_rate;
  std::vector<FailureGroup> failures;
  Figure rows, iterations, evaluations;  ///< means over the usable fits of the early replications

  /// The usable fits in which an estimand has no value, as a ratio of 0 to 0 has none.
  std::uint64_t fits_without_value(std::size_t estimand) const {
    const Figure* mean = estimands[estimand].find("mean");
    return mean == nullptr ? 0 : usable_fits - mean->replications;
  }
};

/// From the cell's first `replications`. Throws an InputError if the store lacks any of them.
Performance measure_performance(const store::Store& store, const store::Cell& cell,
                                std::uint64_t replications);

}  // namespace thetahat::measures
