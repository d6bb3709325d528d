// A covariate far from 0, such as a Unix time, all but duplicates the intercept, and no double can
// hold their information matrix. So a + b*x is fitted as a' + b*(x - mean(x)). The working
// parameter a' takes a's place, and a itself is derived from it.
//
// Centring also applies to any polynomial in covariates that has all its lower terms, with
// coefficients that are parameters or are picked by a column: a[g] + b[g]*x + c*x^2 + d*z + e*x*z.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "modelling/compiler/parameters.hpp"
#include "modelling/graph/rows.hpp"

namespace thetahat::model {

class Centring {
 public:
  Centring() = default;
  /// Centres the sums in `roots`, which must have been through `with_linear_nodes`. The parameters
  /// in `fixed` keep their meaning.
  Centring(NodeSpan roots, const std::vector<compiler::Parameter>& parameters,
           const graph::Rows& rows, std::set<std::uint32_t> fixed = {});

  /// Rewrites functions of the user's parameters as functions of the working parameters.
  Nodes to_working(NodeSpan nodes) const;

  /// The working parameters' values, given nodes for the values of the user's parameters.
  Nodes working_values(Nodes values) const;

  /// A change of coefficients: each target gains the sum of source * factor, all at once.
  struct Gain {
    std::uint32_t target, source;
    Node factor;
  };
  using Shift = std::vector<Gain>;

  /// Adds a change of parameters that no earlier one touches. `back` undoes `there`.
  void add(const Shift& there, const Shift& back);

 private:
  std::vector<Shift> shifts_;  ///< in order, from the user's parameters to the working ones
  std::map<Node, Node, graph::ById> replacements_;
};

}  // namespace thetahat::model
