// One scenario's replications: make the data, fit the methods, record the fits.
#pragma once

#include <memory>
#include <vector>

#include "study/plan/plan.hpp"
#include "study/scenario/data_sets.hpp"
#include "study/store/block.hpp"

namespace thetahat::runner {

class ScenarioRun {
 public:
  ScenarioRun(const plan::Plan& plan, std::size_t scenario);
  ~ScenarioRun();

  void generate(std::uint64_t replication) {
    generator_.generate(replication);
    if (fresh_) fresh_->generate(replication);
  }

  /// It is shown each point that an optimizer tries from now on.
  void set_trace(solve::Trace trace) { trace_ = std::move(trace); }

  /// Fits a method to the data last generated, and writes the fit at `place` in the block.
  void fit(std::size_t method, store::Block& block, std::size_t place);
  /// Completes a block, all of whose places have been fitted.
  void finish(std::size_t method, store::Block& block);
  /// Those that the method's estimator has named so far.
  const std::set<std::string>& files_loaded(std::size_t method) const {
    return *plan_.methods[method].method.inputs.files_loaded;
  }

 private:
  class MethodRun;

  plan::ScenarioPlan plan_;
  scenario::DataGenerator generator_;
  std::optional<scenario::DataGenerator> fresh_;
  std::vector<std::unique_ptr<MethodRun>> methods_;  ///< each made when it is first fitted
  solve::Trace trace_;
  bool has_plots_, is_timed_;
};

}  // namespace thetahat::runner
