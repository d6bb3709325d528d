// What one method makes of one data set.
#pragma once

#include <string>
#include <vector>

#include "base/errors/status.hpp"
#include "inference/fit/goodness_of_fit.hpp"
#include "inference/intervals/delta_method.hpp"

namespace thetahat::fit {

struct SamplerChecks {
  double max_rhat = not_a_number;
  double min_ess = not_a_number;
  double divergences = not_a_number;
};

/// NaN stands for none.
struct Fit {
  void note(const std::string& remark) {
    if (!remark.empty()) message += (message.empty() ? "" : "; ") + remark;
  }

  Status status = Status::ok;
  std::string message;
  double rows = 0;
  double weight = 0;
  double free_parameters = not_a_number;
  double log_likelihood = not_a_number;
  double objective = not_a_number;
  double iterations = not_a_number;
  double evaluations = not_a_number;
  double log_evidence = not_a_number;
  SamplerChecks sampling;
  FitStatistics statistics;  ///< of the first replication only
  std::vector<intervals::Estimate>
      estimates;                    ///< the method's estimands, then those that are declared
  std::vector<double> diagnostics;  ///< the estimator's own
};

}  // namespace thetahat::fit
