// Resampling rows by giving them new frequencies: how many times each is in the sample.
#pragma once

#include <vector>

#include "inference/fit/method.hpp"
#include "inference/fit/procedure.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::procedures {

/// How a method's rows were sampled: see fit::Method. Each may be none.
struct SamplingDesign {
  static SamplingDesign of(const fit::Method& method) {
    return {method.of_data().weights, method.of_data().frequencies, method.cluster};
  }

  Node weights, frequencies, cluster;
};

/// The numbers of a SamplingDesign, in a data set.
class Grouping {
 public:
  Grouping(const fit::Context& context, const SamplingDesign& design);

  /// For a new data set.
  void load();

  // Each is null for none.
  const double* weights() const { return weights_; }
  const double* frequencies() const { return frequencies_; }
  const double* clusters() const { return clusters_; }

 private:
  graph::Evaluator evaluator_;
  graph::Tape* tape_;
  const double *weights_, *frequencies_, *clusters_;
};

/// The units that are drawn are clusters if there are any; else rows, a row of frequency f being f
/// units.
class SamplingUnits {
 public:
  explicit SamplingUnits(std::size_t capacity)
      : frequencies_(capacity + 1), uniforms_(capacity + 1) {}

  /// For a new data set. `frequencies`, which are whole numbers, and `cluster` may be null.
  void begin(std::size_t rows, const double* frequencies, const double* cluster);

  double count() const { return unit_count_; }
  /// Whether some row is several units.
  bool splits_rows() const { return splits_rows_; }

  /// What the calls below set. The array never moves.
  const double* frequencies() const { return frequencies_.data(); }

  /// As many units as there are, drawn with replacement.
  void draw(numerics::RandomStream stream);

  /// Prepares the jackknife, and gives the number of its data sets. To bound its cost, more than
  /// `most` clusters or single rows are left out in that many random groups. Of rows that are
  /// split, each loses one unit in turn.
  std::size_t plan_omissions(std::size_t most, numerics::RandomStream stream);

  /// How many units an omission removes, as a multiple of the others, and how many omissions it
  /// stands for.
  struct Omission {
    double size, multiplicity;
  };
  Omission omit(std::size_t which);

 private:
  double given(std::size_t row) const { return given_ != nullptr ? given_[row] : 1; }

  std::size_t rows_ = 0;
  const double* given_ = nullptr;
  bool splits_rows_ = false;
  double unit_count_ = 0;
  std::vector<std::uint32_t> unit_of_row_, counts_, group_of_unit_;
  numerics::Buffer frequencies_, uniforms_;
};

}  // namespace thetahat::procedures
