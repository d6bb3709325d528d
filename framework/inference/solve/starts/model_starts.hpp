// The sources of starts that suit one model, from its graph alone.
#pragma once
#include <deque>
#include <memory>
#include <optional>

#include "inference/solve/starts/curve_starts.hpp"
#include "inference/solve/starts/threshold_scan.hpp"

namespace thetahat::solve {

class ModelStarts {
 public:
  ModelStarts(const ModelStructure& structure, Solver& solver);

  /// For a new data set, on which the first search started at these parameters.
  void load(std::span<const double> first);

  /// There may be none, if a scan is all that the model needs.
  const std::vector<std::unique_ptr<StartSource>>& sources() const { return sources_; }
  StartSource& source_for_any_model() { return *of_all_; }
  CurveStarts* curve_starts() { return curve_starts_; }  ///< or null
  ThresholdScan& scan() { return scan_; }

  bool is_linear(std::uint32_t parameter) const;
  /// The parameters that have a role.
  const std::vector<std::uint32_t>& nonlinear() const { return nonlinear_; }

  /// The start that the data suggest, if the user has given another; else nothing.
  std::vector<double> own_start();
  /// For each row of a sample, its log likelihood or minus its loss, with any kinks exact.
  /// Nothing under random effects, or with parameters across rows.
  std::vector<double> row_values(std::span<const double> parameters);

 private:
  void add_shape_starts(const std::vector<std::uint32_t>& covered, const Solver& solver,
                        const model::Transform& transform);

  const ModelStructure& structure_;
  RowSample sample_;
  ThresholdScan scan_;
  std::deque<LinearPart> linear_parts_;
  std::vector<std::uint32_t> linear_, nonlinear_;
  std::vector<std::unique_ptr<StartSource>> sources_;
  std::unique_ptr<StartSource> of_all_;
  CurveStarts* curve_starts_ = nullptr;
  graph::Tape *own_start_ = nullptr, *row_values_ = nullptr;
};

}  // namespace thetahat::solve
