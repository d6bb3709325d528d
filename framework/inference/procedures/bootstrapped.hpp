// Bootstrap errors and intervals (Efron and Tibshirani 1993), by fitting the whole method again.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "inference/fit/single_fit.hpp"
#include "inference/procedures/resampler.hpp"

namespace thetahat::procedures {

class Bootstrap {
 public:
  /// `evaluator` is that of `method`, which must have a `resampling`.
  Bootstrap(Graph& graph, graph::Evaluator& evaluator, const fit::Method& method);

  /// Replaces the errors and intervals of a usable fit, whose parameters the evaluator still has.
  /// Gives what the user should know, or nothing.
  std::string set_intervals(std::vector<intervals::Estimate>& estimates);

 private:
  const fit::Fit& refit();
  /// Gives the number of resamples without a usable fit.
  std::size_t collect(numerics::RandomStream stream);
  void find_accelerations(const std::vector<intervals::Estimate>& estimates,
                          numerics::RandomStream stream);
  bool summarise(std::size_t estimand, intervals::Estimate& estimate);

  graph::Evaluator& original_;
  const fit::Method& method_;
  const fit::Resampling& resampling_;
  graph::Tape* grouping_;  ///< the original weights, then the clusters
  Resampler resampler_;

  graph::DataSet simulated_;
  graph::Evaluator simulator_;
  graph::Tape* outcomes_;

  graph::DataSet data_;
  graph::Evaluator evaluator_;
  std::unique_ptr<fit::Fitter> fitter_;
  std::vector<std::vector<double>> draws_;  ///< by estimand
  std::vector<double> accelerations_;
  Status first_failure_ = Status::ok;
};

}  // namespace thetahat::procedures
