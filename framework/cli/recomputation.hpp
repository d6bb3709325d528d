// Making stored fits again, to see whether they repeat.
#pragma once

#include <functional>
#include <vector>

#include "cli/recorded_fit.hpp"
#include "plan/plan.hpp"
#include "runner/work.hpp"
#include "store/shares.hpp"

namespace thetahat {

/// Tasks of one replication each, evenly spread over the work from its first to its last.
std::vector<Task> sample_of(const std::vector<Task>& work, std::uint64_t size);

struct RecomputedFit {
  std::size_t scenario;
  const Cell& cell;
  std::uint64_t replication;
  RecordedFit fit;

  /// "scenario 1, replication 5".
  std::string place() const;
};

/// Visits the fits of a sample as they end, but for those that run out of time. Gives the files
/// that they loaded.
LoadedFiles recompute(const Plan& plan, const std::vector<Task>& sample, std::size_t jobs,
                      const std::function<void(const RecomputedFit&)>& visit);

}  // namespace thetahat
