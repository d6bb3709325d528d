// The Examiner's counterpart for a sum of squares. It takes the rank, the step and the covariance
// from the QR of the Jacobian J, which has half the condition number, in digits, of J'J.
#pragma once

#include <thetahat/qr.hpp>

#include "inference/solve/optimality_check.hpp"

namespace thetahat::solve {

class SquaresExaminer {
 public:
  /// With `needs_root`, only a point at which the residuals are 0 will do.
  SquaresExaminer(Search& search, const model::Transform& coordinates, const Examiner& namer,
                  bool needs_root);

  /// As Examiner::examine, for an objective with residuals. `local` has no Hessian, and
  /// in place of its covariance there is a root, as in th_conclusion.
  Verdict examine(const th_objective& objective, double* point);

  /// Sets the root at another point of the same objective. False if J lacks full rank there.
  bool take_covariance(const double* point);

  const Quadratic& local() const { return local_; }
  const std::vector<double>& covariance_root() const { return root_; }

 private:
  void take(const double* point);
  void polish();
  bool is_settled();
  bool is_running_off();
  bool is_stationary() const;
  void set_covariance();

  Verdict judge_failure();
  Verdict judge_dependence();
  Verdict no_root(const std::vector<Edge>& edges) const;
  std::string names_of_moving() const;

  Search& search_;
  const model::Transform& coordinates_;
  const Examiner& namer_;
  bool needs_root_;
  const th_objective* objective_ = nullptr;
  std::span<double> point_;

  // At the last point taken. The columns of J are those of the coordinates that are not held.
  Quadratic local_;
  sdk::Qr qr_;
  bool is_finite_ = false;
  std::vector<std::size_t> free_;
  std::vector<double> root_, residuals_, moved_, scratch_;
};

}  // namespace thetahat::solve
