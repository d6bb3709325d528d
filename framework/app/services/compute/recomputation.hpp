// Making stored fits again, to see whether they repeat.
#pragma once

#include <functional>
#include <vector>

#include "app/services/compute/recorded_fit.hpp"
#include "study/plan/plan.hpp"
#include "study/runner/work.hpp"
#include "study/store/key_ranges.hpp"

namespace thetahat::services {

/// Tasks of one replication each, evenly spread over the work from its first to its last.
std::vector<runner::Task> sample_of(const std::vector<runner::Task>& work, std::uint64_t size);

struct RecomputedFit {
  std::size_t scenario;
  const store::Cell& cell;
  std::uint64_t replication;
  RecordedFit fit;

  /// "scenario 1, replication 5".
  std::string place() const;
};

/// Computes a sample, and visits each fit as it ends, unless the fit has run out of time. Returns
/// the files that the fits loaded.
store::LoadedFiles recompute(const plan::Plan& plan, const std::vector<runner::Task>& sample,
                             std::size_t jobs,
                             const std::function<void(const RecomputedFit&)>& visit);

}  // namespace thetahat::services
