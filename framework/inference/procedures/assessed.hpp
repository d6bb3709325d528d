// A procedure whose predictions are judged: on the rows that it was fitted to, and on others.
#pragma once

#include <memory>
#include <optional>

#include "inference/procedures/folds.hpp"

namespace thetahat::procedures {

/// The test rows are those of `folds`, or else `fresh`, or else `given`.
struct Assessment {
  std::size_t loss_count = 0;  ///< the prediction's first so many losses are reported
  bool keeps_predictions = false;
  bool reports_divergence = false;
  SamplingDesign design;  ///< the procedure's
  /// Null, or the rows that the procedure chooses, if the context has all the data's.
  const graph::RowSelection* chosen = nullptr;

  std::size_t folds = 0;
  fit::ProcedureMaker refit;  ///< the procedure again, for Refits

  const graph::DataSet* fresh = nullptr;  ///< simulated anew with each data set, in the same slots
  Node fresh_weights;                     ///< a column of those, or none

  struct GivenRows {
    graph::DataSet data;
    std::span<const std::uint32_t> rows;
    const double* weights = nullptr;
  } given;
};

class Assessed final : public fit::Procedure {
 public:
  Assessed(std::unique_ptr<fit::Procedure> inner, Assessment assessment,
           const fit::Context& context);

  /// The fit's `risks` are each loss's in training and in testing, and then any divergence. Its
  /// `predictions` are those of the test rows, if they are to be kept.
  const fit::Fit& fit() override;

 private:
  using Risks = std::vector<predict::WeightedMean>;

  void assess(predict::PredictiveDistribution& predictive);
  void describe(predict::PredictiveDistribution& predictive, const predict::Cases& cases);
  void cross_validate(Risks& risks);
  void note_once(const std::string& remark);

  std::unique_ptr<fit::Procedure> inner_;
  Assessment assessment_;
  Folds folds_;
  Refits refits_;
  fit::Fit fit_;
};

}  // namespace thetahat::procedures
