// The kinks of a likelihood, prior or loss: each abs, min and max of the parameters. They are
// smoothed by the hyperbola of Chen and Harker (1993), Kanzow (1996) and Smale (1987):
//
//   max(a, b) becomes (a + b + sqrt((a - b)^2 + width^2)) / 2, and abs(a) is max(a, -a)
//
// The widths are set at run time, and at a width of 0 the function is exact. Only what derivatives
// pass through counts, so the abs inside inv_logit, or in a condition, is no kink.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/rows.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::solve {

/// The abs, min and max nodes of the model's likelihood and prior, inner ones first.
Nodes kinks_of(const model::Model& model);

class Kinks {
 public:
  /// `nodes` are as `kinks_of` gives them.
  Kinks(graph::Evaluator& evaluator, NodeSpan nodes, const graph::Rows& rows);

  bool empty() const { return kinks_.empty(); }
  std::size_t size() const { return kinks_.size(); }
  /// Whether each row has a kink of its own at this node.
  bool is_by_row(std::size_t kink) const { return kinks_[kink].difference->extent == per_row; }
  bool has_any_by_row() const;

  Node smoothed(Node node) const;
  std::vector<graph::Summation> smoothed(std::vector<graph::Summation> terms) const;

  /// Takes the distances |a - b| at the evaluator's parameters.
  void measure();
  double mean_distance(std::size_t kink) const { return distances_->number(2 * kink); }
  double least_distance(std::size_t kink) const { return distances_->number(2 * kink + 1); }
  /// The parameters that move a kink.
  std::vector<std::uint32_t> parameters_at(std::size_t kink) const;

  /// At a width of 0, the derivatives are those of a where a - b + shift > 0, and else those of b.
  void set(std::size_t kink, double width, double shift = 0);

  /// For each kink of the rows, Silverman's (1986) bandwidth for the density of a - b, at the
  /// evaluator's parameters; for a lone kink, 0.
  std::vector<double> bandwidths();
  /// Makes the function exact, but for a curvature that is a normal density of a - b with this sd.
  void set_bandwidth(std::size_t kink, double bandwidth);

 private:
  class SmoothExtreme;

  struct Kink {
    Node difference;  ///< a - b
    std::shared_ptr<SmoothExtreme> kernel;
  };

  graph::Evaluator& evaluator_;
  graph::Rows rows_;
  std::vector<Kink> kinks_;
  std::map<Node, Node, graph::ById> replacements_;
  graph::Tape *distances_ = nullptr, *spreads_ = nullptr;
};

}  // namespace thetahat::solve
