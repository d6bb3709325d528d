#include "inference/solve/solver.hpp"

#include <thetahat/qr.hpp>

namespace thetahat::solve {

Judge::Judge(Graph& graph, graph::Evaluator& evaluator, const fit::Method& method,
             fit::LentModel& lent)
    : model_(method.model),
      lent_(lent),
      examiner_(lent.search, lent.coordinates, model_.parameters,
                [&lent] { lent.forget_evaluations(); }),
      retries_(graph, evaluator, method, lent, examiner_),
      multistart_(evaluator, model_, lent, examiner_),
      squares_(lent.search, lent.coordinates, examiner_,
               (method.estimator->flags & TH_ESTIMATOR_EQUATIONS) != 0),
      corners_(evaluator, method, lent, examiner_) {}

Verdict Judge::examine(const th_objective& objective, double* point, double total_weight) {
  has_root_ = objective.residuals != nullptr;
  local_ = has_root_ ? &squares_.local() : &examiner_.local();
  Verdict verdict = has_root_ ? squares_.examine(objective, point)
                    : model_.mixtures.starts.empty()
                        ? retries_.examine(objective, point)
                        : multistart_.examine(objective, point, total_weight);
  if (!usable(verdict.status) || lent_.rounding.share() == 0) return verdict;

  // That verdict was on the objective with its corners rounded.
  verdict = corners_.examine(objective, point, std::move(verdict.edges));
  local_ = &corners_.local();
  has_root_ = has_root_ && usable(verdict.status) && corners_.has_errors();
  if (has_root_ && !squares_.take_covariance(point)) {
    return {Status::not_identified,
            "at the optimum the fit is flat in some direction; simplify the model"};
  }
  return verdict;
}

void Judge::copy_covariance_root(std::vector<double>& root) const {
  root = has_root_ ? squares_.covariance_root() : local_->covariance;
  if (!has_root_) sdk::take_root(root.data(), lent_.coordinates.dimension());
}

}  // namespace thetahat::solve
