#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "modelling/graph/sums/sum_of_terms.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::model {

/// A log density that is no sum over rows.
class PointDensity {
 public:
  virtual ~PointDensity() = default;
  /// As th_model's log_likelihood.
  virtual double evaluate(const double* point, double* gradient, double* hessian) = 0;
};

/// A log likelihood or log prior as a function of the coordinates. It remembers its last
/// evaluation, since the search, the checks and the errors all want the same one.
class LogDensity {
 public:
  LogDensity(Graph& graph, graph::Evaluator& evaluator, Transform& transform,
             const std::vector<graph::Summation>& terms, bool rearrange);

  /// From now on the density is `other`, which must outlive it, in place of the sum of the terms.
  void stand_for(PointDensity& other) { other_ = &other; }

  /// As th_model's log_likelihood.
  double evaluate(const double* point, double* gradient, double* hessian);

  /// Valid until the next evaluation.
  std::span<const double> gradient_at(const double* point);

  /// Compiles it with both derivatives now, rather than when first asked.
  void compile() {
    if (other_ == nullptr) sum_.compile(2);
  }

  std::size_t evaluations() const { return evaluations_; }

 private:
  bool remembers(const double* point, int order) const {
    return order <= known_order_ && known_epoch_ == evaluator_.epoch() &&
           known_version_ == transform_.version() &&
           std::equal(point_.begin(), point_.end(), point);
  }
  void compute(const double* point, int order);
  double evaluate_sum(const double* point, int order);

  graph::Evaluator& evaluator_;
  Transform& transform_;
  graph::SumOfTerms sum_;
  PointDensity* other_ = nullptr;
  std::vector<double> parameter_gradient_, parameter_hessian_;

  int known_order_ = -1;
  std::uint64_t known_epoch_ = 0, known_version_ = 0;
  std::vector<double> point_, gradient_, hessian_;
  double value_ = 0;
  std::size_t evaluations_ = 0;
};

}  // namespace thetahat::model
