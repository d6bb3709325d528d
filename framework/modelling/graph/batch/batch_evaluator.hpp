// Evaluates single numbers for a *batch* of small data sets. Only the loops over rows run for one
// data set after another. For all other arithmetic the data sets are themselves the rows, so it is
// done by vector kernels. No result depends on the other data sets of its batch.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::graph {

class BatchEvaluator;

class BatchTape {
 public:
  BatchTape(BatchEvaluator& batch, NodeSpan results);
  ~BatchTape();

  /// Computes the results of the first `count` data sets. Where a column `is_wanted` has 0, the
  /// sums over rows stay as they were.
  void run(std::size_t count, const double* is_wanted = nullptr);
  /// A number for each data set. The address never changes.
  const double* result(std::size_t i) const { return results_[i]; }

 private:
  class Copy;
  using Columns = NodeMap<const double*>;

  Nodes compile_sums(NodeSpan sums);
  std::unique_ptr<Copy> compile_numbers(NodeSpan numbers, const Columns& known);

  BatchEvaluator& batch_;
  /// The numbers that the loops read, the loops, and the results. The first two may be null.
  std::unique_ptr<Copy> before_, loops_, after_;
  std::vector<numerics::Buffer> sums_;
  std::vector<const double*> results_;
};

class BatchEvaluator {
 public:
  /// `data` must outlive it. A batch has up to `capacity` data sets.
  BatchEvaluator(const DataSet& data, std::size_t capacity);
  BatchEvaluator(const BatchEvaluator&) = delete;
  BatchEvaluator& operator=(const BatchEvaluator&) = delete;

  /// Whether they are single numbers, in which the parameters meet the rows only in plain sums, of
  /// which none waits for another.
  static bool can_compile(NodeSpan results);
  /// All tapes must be compiled before the first `load`. They last as long as the evaluator.
  BatchTape& compile(NodeSpan results) { return tapes_.emplace_back(*this, results); }

  /// Takes what the tapes need of the data as they are now, as the batch's data set at `place`.
  void load(std::size_t place);
  /// Parameter `index` of each data set. The address never changes.
  double* parameter(std::size_t index);

 private:
  friend class BatchTape;

  /// A node of the data alone, whose values are kept for each data set.
  struct Kept {
    const double* from;
    double* to;
  };

  const double* keep(Node node);

  std::size_t capacity_;
  std::size_t stride_;  ///< from one data set's first row to the next one's
  Evaluator evaluator_;
  Tape* loader_ = nullptr;
  Nodes kept_nodes_;
  NodeMap<numerics::Buffer> kept_;
  std::vector<Kept> numbers_, vectors_;
  std::vector<std::size_t> row_counts_;
  std::deque<numerics::Buffer> parameters_;
  std::deque<BatchTape> tapes_;
};

}  // namespace thetahat::graph
