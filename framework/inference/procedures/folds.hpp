// Cross-validation's folds (Stone 1974). Rows are held out by lowering their frequencies. A count
// is split between folds as its rows would be, and the rows of a cluster stay together.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "inference/fit/procedure.hpp"
#include "inference/predict/risks.hpp"
#include "inference/procedures/sampling_units.hpp"
#include "modelling/graph/evaluate/row_selection.hpp"

namespace thetahat::procedures {

/// For each row of a data set, how many times it is in a sample.
using Frequencies = std::vector<double>;

/// Procedures that read their frequencies from the slot after the data's last.
class Refits {
 public:
  Refits(std::vector<fit::ProcedureMaker> makers, const fit::Context& context);

  /// Fits one of them to the context's data, with these frequencies.
  const fit::Fit& fit(std::size_t which, const Frequencies& frequencies);

 private:
  const graph::DataSet& original_;
  numerics::Buffer frequencies_;
  graph::DataSet data_;
  fit::Context context_;
  std::vector<fit::ProcedureMaker> makers_;
  std::vector<std::unique_ptr<fit::Procedure>> procedures_;  ///< each made when it is first fitted
};

class Folds {
 public:
  /// Takes a fold's training rows and its held-out cases, and gives whether to go on.
  using Visitor = std::function<bool(const Frequencies&, const predict::Cases&)>;

  Folds(const fit::Context& context, const SamplingDesign& design)
      : data_(context.data), grouping_(context, design) {}

  /// For a new data set.
  void load();
  /// Until the next `load`, only these rows are cases, though all are dealt into folds.
  void judge_only(const graph::RowSelection& chosen);
  predict::Cases all_cases() const { return {data_, rows_, weights_.data()}; }
  double sample_size() const;

  /// Visits each of `count` folds, and gives whether it came to the end. Each `purpose` has its own
  /// random split. Where each fold is one unit, those of one row are visited once for all.
  bool for_each(std::size_t count, const char* purpose, const Visitor& visit) const;

 private:
  bool for_each_split(std::size_t count, double units, numerics::RandomStream stream,
                      const Visitor& visit) const;
  /// `multiplicity` is the number of equal folds that this one stands for.
  bool visit_fold(const Frequencies& training, double multiplicity, const Visitor& visit) const;

  const graph::DataSet& data_;
  Grouping grouping_;
  std::vector<double> weights_;
  Frequencies frequencies_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace thetahat::procedures
