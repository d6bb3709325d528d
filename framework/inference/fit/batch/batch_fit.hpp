// In a study of a small model, the steps of a general fit cost more than its loops over rows. This
// fits a batch of data sets at once, by the model's closed form or by Newton's method, and leaves
// any that is out of the ordinary to SingleFit. The two agree but for rounding.
#pragma once

#include <memory>
#include <optional>

#include "inference/fit/batch/batch_newton.hpp"
#include "inference/fit/method.hpp"

namespace thetahat::fit {

class BatchFit {
 public:
  /// Whether the method wants only the maximum of a likelihood that has one, with Wald intervals
  /// from the observed information.
  static bool serves(const Method& method, const graph::DataSet& data);
  /// Null if a batch cannot evaluate the model. Of the forms of the likelihood, it takes the one
  /// that the data as they are now need at their start. The arguments must outlive it.
  static std::unique_ptr<BatchFit> make(const Method& method, const graph::DataSet& data);

  std::size_t capacity() const { return capacity_; }
  /// Takes the data as they are now.
  void load(std::size_t place) { batch_.load(place); }
  /// Fits the first `count` data sets.
  void fit(std::size_t count);

  // A number for each data set. Where it is not regular, the others have no meaning.
  const double* is_regular() const { return tape_->result(0); }
  const double* sample_size() const { return tape_->result(1); }
  const double* log_likelihood() const { return tape_->result(2); }
  const double* objective() const { return tape_->result(3); }
  const double* iterations() const { return tape_->result(4); }
  const double* evaluations() const { return tape_->result(5); }
  const double* estimate(std::size_t i) const { return tape_->result(first_estimate + 2 * i); }
  const double* se(std::size_t i) const { return tape_->result(first_estimate + 2 * i + 1); }

 private:
  static constexpr std::size_t first_estimate = 6;

  BatchFit(const Method& method, const graph::DataSet& data);

  Node own(Node node) const { return node ? graph_.node(node->id) : node; }
  graph::Rows rows();
  Maximum closed_form();
  BatchProblem problem(const graph::DataSet& data);
  Nodes results(const Maximum& maximum);

  const Method& method_;
  /// The order of a sum's terms follows the ages of their nodes. So this works in a copy of the
  /// method's graph, and neither path's bits depend on which was compiled first.
  Graph graph_;
  std::size_t capacity_;
  graph::BatchEvaluator batch_;
  std::optional<BatchNewton> newton_;
  graph::BatchTape* tape_ = nullptr;
};

}  // namespace thetahat::fit
