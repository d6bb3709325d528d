// One scenario's replications: make the data, fit the methods, record the fits.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "inference/procedures/stages.hpp"
#include "study/plan/plan.hpp"
#include "study/runner/position_marker.hpp"
#include "study/scenario/data_sets.hpp"
#include "study/store/block.hpp"

namespace thetahat::runner {

class MethodRun;

class ScenarioRun {
 public:
  /// Is told before each step of `settle` what it is, and the place in the block that it is for.
  using Progress = std::function<void(Activity, std::size_t place)>;

  ScenarioRun(const plan::Plan& plan, std::size_t scenario);
  ~ScenarioRun();

  void generate(std::uint64_t replication) {
    generator_.generate(replication);
    stages_.data_changed();
    if (fresh_) fresh_->generate(replication);
  }

  /// Begins a method's fit to the data last generated, for the next `place` in the block. Gives
  /// whether the fit has been written, but for its losses. If not, it waits for a batch.
  bool fit(std::size_t method, store::Block& block, std::size_t place);
  /// Whether the method must be settled before its next fit.
  bool is_full(std::size_t method) const;
  /// Completes the fits that were begun. It may generate their data again.
  void settle(std::size_t method, store::Block& block, const Progress& progress);
  /// A block of one whole fit to the data last generated, which must be of that replication.
  /// `trace` is shown each point that an optimizer tries.
  store::Block fit_alone(std::size_t method, std::uint64_t replication, solve::Trace trace = {});

  /// Those that the method's estimator has named so far, and those of the methods that it depends
  /// on.
  std::set<std::string> files_loaded(std::size_t method) const;

 private:
  bool has_batch(std::size_t method, std::uint64_t replication);

  const store::ScenarioEntry& entry_;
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
