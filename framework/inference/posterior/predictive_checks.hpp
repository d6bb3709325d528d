// Posterior predictive checks (Gelman, Meng and Stern 1996): statistics of the data, against the
// same statistics of data that are drawn from the model at each of the posterior's draws.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "inference/intervals/estimate.hpp"
#include "inference/posterior/normal_points.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::posterior {

struct CheckCode {
  Nodes parameters;  ///< the user's, as functions of the working ones
  /// Unless it is none, each row is written out that many times, to be replicated apart.
  Node counts;
  /// For each check, functions of the user's parameters and of those rows. The second are random.
  Nodes observed, replicated;
};

class PredictiveChecks {
 public:
  /// `code` must outlive it.
  PredictiveChecks(graph::Evaluator& evaluator, const CheckCode& code);

  /// Gives each check's estimate the range of its replicates, and the share of them that reach the
  /// observed value. `draws` are of the working parameters, and equally weighted. The result has
  /// the replicates of one check after another.
  std::vector<double> run(const WeightedPoints& draws, double level,
                          std::span<intervals::Estimate> estimates, std::string& remarks);

 private:
  bool write_rows_out(graph::DataSet& data);

  graph::Evaluator& evaluator_;
  const CheckCode& code_;
  Nodes statistics_;  ///< the observed, then the replicated
  graph::Tape& parameters_;
  graph::Tape* counts_ = nullptr;
  std::vector<numerics::Buffer> written_out_;
};

}  // namespace thetahat::posterior
