// Arithmetic on single numbers, kept as a plain list of steps outside the graph. The covariance of
// the estimates of a covariance matrix takes millions of them, and nodes would cost far more.
#pragma once

#include <cstdint>
#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::distributions {

/// A *term* is the id of a node, or that of a step.
class PlainArithmetic {
 public:
  using Term = std::uint32_t;
  struct Step {
    numerics::Operation operation;
    Term a, b;
  };

  explicit PlainArithmetic(Graph& graph) : graph_(graph) {}

  bool is_step(Term term) const { return term >= first_step && term - first_step < steps_.size(); }
  /// Whether a step may read the term.
  bool is_single(Term term) const;
  Term add(Step step);

  /// The term as a node. The steps that it needs become nodes too.
  Node node_of(Term term);
  /// One vector of the values of all these terms.
  Node vector_of(std::span<const Term> terms) const;

 private:
  static constexpr Term first_step = Term{1} << 31;

  Graph& graph_;
  std::vector<Step> steps_;
  Nodes nodes_;  ///< of those steps that have become nodes
};

}  // namespace thetahat::distributions
