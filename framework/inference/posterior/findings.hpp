// What summarising a posterior finds besides the estimates.
#pragma once

#include <string>
#include <vector>

#include "base/errors/status.hpp"
#include "base/numerics/special.hpp"

namespace thetahat::posterior {

/// NaN without a sampler.
struct SamplerChecks {
  double max_rhat = not_a_number;
  double min_ess = not_a_number;
  double divergences = not_a_number;
};

/// What the option `loo` finds.
struct PredictiveDensity {
  /// Above it, importance sampling is not to be trusted (Vehtari, Gelman and Gabry 2017).
  static constexpr double worst_pareto_k = 0.7;

  double elpd_loo = not_a_number;
  double elpd_loo_se = not_a_number;
  double p_loo = not_a_number;
  double max_pareto_k = not_a_number;
  double elpd_waic = not_a_number;
  std::vector<double> by_row;  ///< each row's count and elpd_loo, if the count is above 0
};

struct Findings {
  bool has_converged = true;
  std::string remarks;
  double log_evidence = not_a_number;
  SamplerChecks sampling;
};

}  // namespace thetahat::posterior
