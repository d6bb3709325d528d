// Weighted sums over rows, rearranged so that little is left to do for each row.
//
// A summand is written as a sum of terms: scale * weight * core. The scale is one number and moves
// outside the sum. The weight is data, with the masks of `if` in it, and is computed once a data
// set. Only the core is left; a term without one has become a sufficient statistic.
#pragma once

#include <unordered_map>
#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

class Totals {
 public:
  /// Without `rearrange`, each sum is taken as written: the path that rearranged sums are tested
  /// against.
  explicit Totals(bool rearrange) : rearrange_(rearrange) {}

  /// The sum over `extent` of weigh(weights, summand); `weights` may be none. The result has the
  /// right value, but must not be differentiated.
  Node sum(Node summand, Node weights, Extent extent);

  struct Scaled {
    Node scale;
    Node vector;
  };
  /// weigh(weights, summand), as one number times a vector of `extent`.
  Scaled scaled(Node summand, Node weights, Extent extent);

 private:
  struct Term {
    Node scale;
    Node weight;  ///< 1 if the term has no weight
    Node core;    ///< 1 if the term has no core
  };
  using Terms = std::vector<Term>;

  Terms expand(Node node, int depth);
  Terms expand_operation(Node node, int depth);
  Terms expand_product(Node a, Node b, int depth);
  Terms expand_choice(Node node, int depth);
  Term single(Node node, int depth);

  bool rearrange_;
  std::unordered_map<std::uint32_t, Terms> known_;
};

}  // namespace thetahat::graph
