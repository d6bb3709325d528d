// `thetahat check`: what experiments would run, and at what cost.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "app/services/options.hpp"
#include "study/runner/costs.hpp"

namespace thetahat::services {

struct EstimandSummary {
  std::string name;
  /// A number, "varies" or "none". It is empty for a single fit without a truth, which needs none.
  std::string truth;
};

struct MethodSummary {
  std::string name, estimator;
  std::string optimizer;           ///< empty if there is nothing to search for
  std::vector<std::string> known;  ///< such as "sigma = 2"
  std::vector<EstimandSummary> estimands;
};

struct PlanSummary {
  std::filesystem::path file;
  std::uint64_t scenarios = 0;
  std::uint64_t replications = 0;  ///< the most, under a precision target
  bool has_precision_target = false;

  // The rest describes the first scenario.
  std::vector<std::string> factor_levels;  ///< such as "n = 50"
  std::uint64_t rows = 0;
  std::vector<MethodSummary> methods;
};

class CheckListener {
 public:
  virtual ~CheckListener() = default;

  virtual void on_plan(const PlanSummary& plan) = 0;
  /// Follows `on_plan` after a trial of a few seconds, unless the trial breaks. `jobs` is the
  /// number of workers that a run on this machine would keep busy.
  virtual void on_costs(const PlanSummary& plan, const runner::Costs& costs, std::size_t jobs) = 0;
};

/// Plans every experiment, and then describes each in turn. It writes no file.
void check_experiments(const ExperimentOptions& options, CheckListener& listener);

}  // namespace thetahat::services
