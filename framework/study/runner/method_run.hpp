// One method in one scenario. A fit may *wait*, so that it can be made or scored with others.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inference/fit/batch/batch_fit.hpp"
#include "inference/procedures/stages.hpp"
#include "study/plan/plan.hpp"
#include "study/runner/scorer.hpp"
#include "study/runner/true_values.hpp"

namespace thetahat::runner {

class MethodRun final : public fit::Procedure {
 public:
  /// All of it must outlive the run.
  struct Setting {
    const plan::ScenarioPlan& scenario;
    const graph::DataSet& data;
    const graph::DataSet* fresh;  ///< or null
    const solve::Trace& trace;
    procedures::Stages& stages;
    bool has_plots;
  };

  MethodRun(std::size_t method, const Setting& setting);

  procedures::Staged* staged() const { return procedures_.staged; }

  const fit::Fit& fit() override;
  /// Writes a fit of the data at hand.
  void write(const fit::Fit& fit, store::Block& block, std::size_t place);

  /// Whether `make_batch` is worth a call, and has not had one.
  bool wants_batch() const { return wants_batch_; }
  /// Its bits depend on the data at hand: see BatchFit::make.
  void make_batch();
  bool has_batch() const { return batch_ != nullptr; }
  /// Leaves the data at hand to be fitted with those of the places around `place`.
  void add_to_batch(store::Block& block, std::size_t place);
  /// Fits what was added, and gives the places that still need a fit of their own.
  std::vector<std::size_t> fit_batch(store::Block& block);

  /// Whether no more fits may wait.
  bool is_full() const {
    return end_ - first_unscored_ >= Scorer::most_at_once ||
           (batch_ && in_batch_ == batch_->capacity());
  }
  /// Scores the fits that are written, after which none waits.
  void score(store::Block& block);

 private:
  void write_truths(store::Block& block, std::size_t place);

  const plan::MethodPlan& plan_;
  const scenario::ScenarioData* plotted_;  ///< null unless the fit is to have plot data
  TrueValues truths_;
  RowList all_fresh_;
  std::optional<graph::RowSelection> fresh_rows_;
  procedures::Stages::Procedures procedures_;
  std::unique_ptr<Scorer> scorer_;
  bool wants_batch_;
  std::unique_ptr<fit::BatchFit> batch_;
  /// The places that wait, of which the last `in_batch_` are not yet fitted.
  std::size_t first_unscored_ = 0, end_ = 0, in_batch_ = 0;
};

}  // namespace thetahat::runner
