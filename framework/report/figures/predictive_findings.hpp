// How well the posteriors of a run with one replication predict: their ranks by elpd_loo, and their
// predictive checks.
#pragma once

#include <vector>

#include "report/figures/factorial_design.hpp"
#include "report/fit_reader.hpp"

namespace thetahat::report {

struct LooReading {
  std::size_t scenario, method;
  double elpd, se, effective_parameters, max_pareto_k, elpd_waic;
  /// How far it is below the best of its rivals, with the error of the rows' paired differences.
  double gap = 0, gap_se = 0;
};

struct CheckReading {
  std::size_t scenario, method;
  std::string name;
  double observed, lower, upper, p_value;
  std::vector<double> replicates;  ///< sorted and finite; empty unless it is to be plotted
};

class PredictiveFindings {
 public:
  /// The design must outlive this object.
  explicit PredictiveFindings(const FactorialDesign& design) : design_(design) {}

  /// Every cell of a scenario must be added, in order.
  void add(std::size_t scenario, std::size_t method, const StoredFit& fit);

  /// Each set of fits to the same outcomes and rows, with the best first. A set may have one fit.
  std::vector<std::vector<LooReading>> loo_rivals;
  std::vector<CheckReading> checks;

 private:
  struct Unranked {
    LooReading reading;
    std::vector<double> by_row;  ///< as row_elpd_attachment
  };

  void add_checks(std::size_t scenario, std::size_t method, const StoredFit& fit);
  void rank();

  const FactorialDesign& design_;
  std::vector<Unranked> unranked_;  ///< of the scenario being added
};

}  // namespace thetahat::report
