// A function of one parameter that can be undone, such as exp(log_rate) or 1/scale. It is what
// meets the data in an expression, so a start is found for it and then solved for the parameter.
#pragma once
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::solve {

/// Whether `node` is one number, or differs between rows only as picks of parameters do.
bool is_same_within_levels(Node node);

class ParameterFunction {
 public:
  /// The identity of a parameter, or of a pick of parameters.
  explicit ParameterFunction(Node leaf) : leaf_(leaf), node_(leaf) {}

  Node leaf() const { return leaf_; }
  Node node() const { return node_; }
  bool is_identity() const { return steps_.empty(); }

  /// Becomes `outer`, which has the function as an input. False, with no change, if `outer` reads
  /// a column or has no inverse.
  bool extend(Node outer);
  /// Extends to the function's use among `parts`, if it has only one.
  bool extend_to_only_use(const Nodes& parts);
  void take_logarithm();

  /// Adds what the functions below read to the results of a tape, as columns. They take that tape,
  /// once it has run, and one of its rows.
  void add_inputs_to(Nodes& results);

  std::uint32_t parameter(const graph::Tape& tape, std::size_t row) const;
  /// The parameter at which the function has this value, or NaN.
  double solve(double value, const graph::Tape& tape, std::size_t row) const;
  /// The parameter at which the function has the value that its tangent at `from` has after `step`.
  double after_step(double from, double step, const graph::Tape& tape, std::size_t row) const;

 private:
  /// Of x and another operand c: x + c, c - x, x c, c / x, x^c, c^x, log(x), inv_logit(x).
  enum class Form { plus, taken_from, times, divided_into, base, exponent, logarithm, logistic };
  struct Step {
    Form form;
    Node other;
  };

  double other(std::size_t step, const graph::Tape& tape, std::size_t row) const {
    return tape.result(first_result_ + 1 + step)[row];
  }

  Node leaf_, node_;
  std::vector<Step> steps_;
  std::size_t first_result_ = 0;
};

}  // namespace thetahat::solve
