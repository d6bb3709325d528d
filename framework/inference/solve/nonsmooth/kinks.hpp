// The corners of a likelihood or prior: each abs, min and max of the parameters, rounded off.
//
//   max(a, b) becomes (a + b + sqrt((a - b)^2 + width^2)) / 2, and abs(a) is max(a, -a)
//
// The widths are set at run time, and at a width of 0 the function is exact. Only what derivatives
// pass through counts, so the abs inside inv_logit, or in a condition, is no corner.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "inference/fit/method.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::solve {

/// The abs, min and max nodes that the method's estimator meets, inner ones first.
Nodes corners_of(const fit::Method& method);

class Corners {
 public:
  Corners(graph::Evaluator& evaluator, const fit::Method& method);

  bool empty() const { return corners_.empty(); }
  std::size_t size() const { return corners_.size(); }
  /// Whether each row has a corner of its own there.
  bool is_by_row(std::size_t corner) const { return corners_[corner].gap->extent == per_row; }
  bool has_any_by_row() const;

  Node rounded(Node node) const;
  std::vector<graph::Summation> rounded(std::vector<graph::Summation> terms) const;

  /// Takes the distances |a - b| at the evaluator's parameters.
  void measure();
  double mean_distance(std::size_t corner) const { return distances_->number(2 * corner); }
  double least_distance(std::size_t corner) const { return distances_->number(2 * corner + 1); }
  /// The parameters that move a corner.
  std::vector<std::uint32_t> parameters_at(std::size_t corner) const;

  /// At a width of 0, the derivatives are those of a where a - b + lean > 0, and else of b.
  void set(std::size_t corner, double width, double lean = 0);

 private:
  class RoundedExtreme;

  struct Corner {
    Node gap;
    std::shared_ptr<RoundedExtreme> kernel;
  };

  graph::Evaluator& evaluator_;
  Node weights_;
  std::vector<Corner> corners_;
  std::map<Node, Node, graph::ById> replacements_;
  graph::Tape* distances_ = nullptr;
};

}  // namespace thetahat::solve
