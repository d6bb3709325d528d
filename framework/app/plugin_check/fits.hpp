// The fits of one method, in the first scenario of an experiment.
#pragma once

#include <chrono>

#include "app/plugin_check/check.hpp"
#include "study/runner/scenario_run.hpp"

namespace thetahat::plugin_check {

class Fits {
 public:
  /// The plan must outlive it.
  Fits(const plan::Plan& plan, std::size_t method) : plan_(plan), method_(method), run_(plan, 0) {}

  const plan::Plan& plan() const { return plan_; }
  std::size_t method() const { return method_; }
  const store::Cell& cell() const { return plan_.catalogue().scenarios.at(0).cells.at(method_); }

  /// A block of that one fit.
  store::Block fit(std::uint64_t replication);
  /// The usable ones among up to `count`. It stops early once the time has passed.
  std::vector<store::Block> usable_fits(std::uint64_t count, std::chrono::duration<double> time);

 private:
  const plan::Plan& plan_;
  std::size_t method_;
  runner::ScenarioRun run_;
};

Status status_of(const store::Block& fit);
/// "a fit has the status error: ..."
std::string describe_failure(const store::Block& fit);

}  // namespace thetahat::plugin_check
