// The best of several procedures, chosen by cross-validation and then fitted to all rows.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inference/procedures/folds.hpp"

namespace thetahat::procedures {

struct Tuning {
  struct Candidate {
    fit::ProcedureMaker make;
    std::vector<double> reported;  ///< the tuned values that are estimands
  };

  std::vector<Candidate> candidates;
  /// The candidates again, for the folds. A tuning within cross-validation shares them with the
  /// outer one.
  std::shared_ptr<Refits> refits;
  std::size_t folds;
  std::size_t loss;       ///< its place among the prediction's losses
  SamplingDesign design;  ///< the candidates'
};

class Tuned final : public fit::Procedure {
 public:
  Tuned(Tuning tuning, const fit::Context& context);

  /// Throws a PluginError if a candidate's estimator refuses, or fails to predict.
  const fit::Fit& fit() override;

 private:
  /// NaN unless the candidate can predict in every fold.
  double cross_validated_risk(std::size_t candidate);

  Tuning tuning_;
  fit::Context context_;
  Folds folds_;
  std::vector<std::unique_ptr<fit::Procedure>> procedures_;  ///< each made when it is first chosen
  fit::Fit fit_;
};

}  // namespace thetahat::procedures
