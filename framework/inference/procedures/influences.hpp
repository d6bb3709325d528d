// How each row moves a fit that reads earlier fits: the sandwich of stacked estimating equations
// (Murphy and Topel 1985; Stefanski and Boos 2002), taken one stage at a time.
//
// With the bread B, a row's score s, and its influence u on the earlier results v, the row moves
// the parameters by B (s + D u), where D is the derivative of the summed scores by v.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "inference/fit/fit.hpp"
#include "inference/fit/method.hpp"
#include "modelling/graph/evaluate/row_selection.hpp"

namespace thetahat::procedures {

class Influences {
 public:
  /// What each of all the data's rows adds to something, with all its weight.
  using Column = std::vector<double>;

  /// `results` are the v that the method's `rows` read. All three must outlive it.
  Influences(const fit::Method& method, const graph::RowSelection& rows, std::span<double> results);

  /// For a new fit. `on_results` has a column for each of v, which is empty if it is taken as
  /// known.
  void begin(const fit::Fit& fit, std::vector<Column> on_results, std::size_t all_rows);
  const std::vector<Column>& on_parameters() const { return on_parameters_; }
  /// The estimand must last as long as this does.
  Column on(const model::Estimand& estimand);

 private:
  /// The influence on v is the sum of `rows` times `change` over these. Their `rows` are
  /// orthonormal, so each `change` is of the size of an error, however collinear v is.
  struct Direction {
    Column rows;
    std::vector<double> change;
  };
  struct Linearised {
    graph::Tape *value, *terms;  ///< the terms are the row's own part, then the derivatives
    std::vector<std::uint32_t> parameters;
  };

  void find_directions(std::vector<Column> on_results);
  /// Adds to each column the change that v makes in the tape's result of the same place.
  void add_through_results(graph::Tape& tape, std::span<Column> columns);

  const graph::RowSelection& rows_;
  std::span<double> results_;
  graph::Evaluator evaluator_;
  graph::Tape *scores_, *summed_scores_;
  std::map<const model::Estimand*, Linearised> estimands_;
  std::vector<Direction> directions_;
  std::vector<Column> on_parameters_;
  std::size_t all_rows_ = 0;
};

}  // namespace thetahat::procedures
