// `thetahat replay`: one replication of a stored run, made again in this process, so that a
// debugger can stop at a crash.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/services/compute/recorded_fit.hpp"
#include "app/services/options.hpp"

namespace thetahat::services {

struct ReplayOptions {
  std::filesystem::path folder;  ///< of the results
  /// These two count from 1, as the tables do. Either may be left out where there is no choice.
  std::optional<std::uint64_t> scenario, replication;
  std::optional<std::string> method;  ///< the default is each in turn
  std::size_t most_points_traced = 500;
  PluginOptions plugins;
};

/// A point that an optimizer has tried.
struct TracedPoint {
  struct Parameter {
    std::string name;
    double value;
  };

  std::size_t number;  ///< from 1 in each fit
  double objective;
  std::vector<Parameter> parameters;
};

/// Each `before_` call comes ahead of work that may crash the process.
class ReplayListener {
 public:
  virtual ~ReplayListener() = default;

  /// `scenario` is such as "scenario 2 (n = 50)", and `replication` counts from 1.
  virtual void before_data(const std::string& /*scenario*/, std::uint64_t /*replication*/) {}
  virtual void before_fit(const std::string& /*method*/, const std::string& /*estimator*/) {}
  virtual void on_point(const TracedPoint& /*point*/) {}
  /// The fit has gone on beyond `most_points_traced`.
  virtual void on_trace_limit() {}
  virtual void on_fit(const RecordedFit& /*fit*/, const std::optional<RecordedFit>& /*stored*/) {}
};

/// Returns whether every fit was usable.
bool replay_replication(const ReplayOptions& options, ReplayListener& listener);

}  // namespace thetahat::services
