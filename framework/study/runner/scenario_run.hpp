// One scenario's replications: make the data, fit the methods, record the fits.
#pragma once

#include <memory>
#include <vector>

#include "inference/procedures/stages.hpp"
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
    stages_.data_changed();
    if (fresh_) fresh_->generate(replication);
  }

  /// It is shown each point that an optimizer tries from now on.
  void set_trace(solve::Trace trace) { trace_ = std::move(trace); }

  /// Fits a method to the data last generated, and writes the fit at `place` in the block.
  void fit(std::size_t method, store::Block& block, std::size_t place);
  /// Completes a block, all of whose places have been fitted.
  void finish(std::size_t method, store::Block& block);
  /// Those that the method's estimator has named so far, and those of the methods that it depends
  /// on.
  std::set<std::string> files_loaded(std::size_t method) const;

 private:
  class MethodRun;

  plan::ScenarioPlan plan_;
  scenario::DataGenerator generator_;
  std::optional<scenario::DataGenerator> fresh_;
  /// Each is made when it is first fitted, and belongs to `stages_`.
  std::vector<MethodRun*> methods_;
  solve::Trace trace_;
  procedures::Stages stages_;
  bool has_plots_, is_timed_;
};

}  // namespace thetahat::runner
