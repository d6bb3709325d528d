// The optimum of a model with corners, and those standard errors that mean something there.
//
// Where each row has a corner, as in a Laplace likelihood, the curvature is all in the corners and
// the Hessian misses it. The information is then the outer product of the rows' scores. An estimate
// that is on a single corner, as under a Laplace prior, is not near normal, and gets no errors.
#pragma once

#include <memory>
#include <string>

#include "inference/fit/model_adapter.hpp"
#include "inference/intervals/sandwich.hpp"
#include "inference/solve/nonsmooth/smoothing_continuation.hpp"

namespace thetahat::solve {

inline constexpr auto no_sandwich_at_corners =
    "sandwich errors need the curvature that corners hide; use a bootstrap";

class CornerExaminer {
 public:
  CornerExaminer(graph::Evaluator& evaluator, const fit::Method& method, fit::LentModel& lent,
                 const Examiner& namer);

  /// As CornerPath::follow. Then `local` has the value, no step, and the covariance or NaN.
  Verdict examine(const th_objective& objective, double* point, std::vector<Edge> edges);

  const Quadratic& local() const { return local_; }
  bool has_errors() const { return has_errors_; }

 private:
  std::string find_covariance(const th_objective& objective, const double* point);
  std::string describe(const std::vector<std::size_t>& reached) const;
  bool has_own_curvature(const th_objective& objective, const double* point);
  bool invert_score_products(const double* point);

  graph::Evaluator& evaluator_;
  const fit::Method& method_;
  fit::LentModel& lent_;
  CornerPath path_;
  Quadratic local_;
  std::unique_ptr<intervals::Sandwich> scores_;
  bool has_errors_ = false;
};

}  // namespace thetahat::solve
