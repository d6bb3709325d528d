// Evaluates parts of a graph on a data set, allocating nothing once they are compiled.
#pragma once

#include <deque>

#include <vector>

#include "base/numerics/buffer.hpp"
#include "modelling/graph/evaluate/data_set.hpp"
#include "modelling/graph/evaluate/steps.hpp"
#include "modelling/graph/graph.hpp"
#include "modelling/graph/node_map.hpp"

namespace thetahat::graph {

class Evaluator;

/// Computes a list of nodes. What depends on the data alone is computed once a data set, and
/// shared with the evaluator's later tapes.
class Tape {
 public:
  explicit Tape(const Evaluator& evaluator) : evaluator_(evaluator) {}

  /// Computes the results at the evaluator's current parameters.
  void run();
  /// Likewise, for a data set that starts at `first_row` of the columns, a multiple of
  /// `lane_count`. The results must be sums, and each step must depend on the parameters and be
  /// done by row.
  void sum_from(std::size_t first_row);

  /// The numbers of result `i`. The address never changes, and a vector's is within a Buffer.
  const double* result(std::size_t i) const { return results_[i]; }
  double number(std::size_t i) const { return *results_[i]; }

 private:
  friend class Evaluator;
  void load_data();

  const Evaluator& evaluator_;
  std::vector<Tape*> prerequisites_;  ///< earlier tapes whose values of the data this one reads
  Schedule per_data_set_, per_evaluation_;
  std::uint64_t loaded_version_ = 0;
  std::vector<const double*> results_;
};

class Evaluator {
 public:
  /// `data` must outlive the evaluator.
  Evaluator(const DataSet& data, std::size_t parameter_count);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  /// The tape lasts as long as the evaluator.
  Tape& compile(NodeSpan results);

  /// To be called whenever the data set's numbers have changed.
  void data_changed() {
    ++version_;
    ++epoch_;
    row_count_ = static_cast<double>(data_.rows);
  }

  /// To be called when a kernel has become another function, so that remembered results are void.
  void forget_results() { ++epoch_; }

  const DataSet& data() const { return data_; }
  /// A counter that rises whenever the data change.
  std::uint64_t version() const { return version_; }
  /// A result that was computed in the same epoch, at the same parameters, still holds.
  std::uint64_t epoch() const { return epoch_; }
  std::span<double> parameters() { return parameters_; }

 private:
  friend class Scheduler;

  struct Kept {
    Slot slot;
    Tape* owner;
  };

  Slot source_slot(Node node);
  Slot new_slot(Extent extent);
  double* tile(std::size_t index);

  const DataSet& data_;
  std::uint64_t version_ = 1, epoch_ = 1;
  double row_count_;
  std::vector<double> parameters_;
  std::deque<double> numbers_;
  std::vector<numerics::Buffer> vectors_, tiles_;
  std::deque<Tape> tapes_;
  NodeMap<Kept> kept_;  ///< values of the data alone
};

inline void Tape::run() {
  if (loaded_version_ != evaluator_.version()) load_data();
  if (!per_evaluation_.passes.empty()) per_evaluation_.run(evaluator_.data());
}

inline void Tape::sum_from(std::size_t first_row) {
  // Past the first tile, a step adds to its sum.
  for (const double* const sum : results_) *const_cast<double*>(sum) = 0;
  per_evaluation_.run(evaluator_.data(), first_row);
}

}  // namespace thetahat::graph
