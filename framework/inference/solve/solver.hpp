// Hands the point at which an estimator ended to the examiners that its objective calls for.
#pragma once

#include "inference/solve/gauss_newton_check.hpp"
#include "inference/solve/mixture/multistart.hpp"
#include "inference/solve/nonsmooth/kink_covariance.hpp"
#include "inference/solve/restarts.hpp"

namespace thetahat::solve {

class Judge {
 public:
  Judge(Graph& graph, graph::Evaluator& evaluator, const fit::Method& method, fit::LentModel& lent);

  /// As Examiner::examine.
  Verdict examine(const th_objective& objective, double* point, double total_weight);

  // After a usable verdict. Only the root has the covariance of a sum of squares.
  const Quadratic& local() const { return *local_; }
  /// As in th_conclusion.
  void copy_covariance_root(std::vector<double>& root) const;

  std::string describe_edges(const std::vector<Edge>& edges) const {
    return examiner_.describe_edges(edges);
  }

 private:
  const model::Model& model_;
  fit::LentModel& lent_;
  Examiner examiner_;
  Retries retries_;
  Multistart multistart_;
  SquaresExaminer squares_;
  CornerExaminer corners_;
  const Quadratic* local_ = nullptr;
  bool has_root_ = false;
};

}  // namespace thetahat::solve
