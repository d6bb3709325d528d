// What summarising a posterior finds besides the estimates.
#pragma once

#include <string>

#include "base/errors/status.hpp"
#include "base/numerics/special.hpp"

namespace thetahat::posterior {

/// NaN without a sampler.
struct SamplerChecks {
  double max_rhat = not_a_number;
  double min_ess = not_a_number;
  double divergences = not_a_number;
};

struct Findings {
  bool has_converged = true;
  std::string remarks;
  double log_evidence = not_a_number;
  SamplerChecks sampling;
};

}  // namespace thetahat::posterior
