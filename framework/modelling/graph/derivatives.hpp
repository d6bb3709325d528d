// Exact derivatives, written as more graph.
//
// Derivatives are taken by *leaves*: a parameter, a linear predictor, or a parameter picked by a
// column. A regression with a thousand coefficients thus has one derivative for each row, not a
// thousand. Forward mode (Griewank and Walther 2008, chapter 3) makes `if` safe: the derivative of
// the branch not taken is not taken either.
// What reads other rows has a derivative for each single parameter instead.
#pragma once

#include <unordered_map>
#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

struct Partial {
  Node leaf;
  Node value;
};

/// The derivatives that are not zero by construction, in the order of their leaves.
using Partials = std::vector<Partial>;

/// The inputs that a node's derivatives come from.
NodeSpan derivative_sources(Node node);

class Differentiator {
 public:
  /// The derivatives of `node` by its leaves. The reference stays valid as long as the
  /// differentiator. Differentiating a partial's value gives second derivatives.
  const Partials& of(Node node);

  /// The derivatives of `node` by single parameters.
  Partials by_parameter(Node node);

 private:
  Partials from_inputs(Node node);
  Partials of_reduction(Node node);
  Partials of_choice(Node node);
  Partials of_recursion(Node node);

  std::unordered_map<std::uint32_t, Partials> known_;
};

}  // namespace thetahat::graph
