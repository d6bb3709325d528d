// Newton's method on a batch of data sets. It takes the steps that the optimizer `newton` takes as
// long as they are whole steps and succeed, and it judges their end by the solver's test of a plain
// optimum. A data set on which anything else happens is left as irregular.
#pragma once

#include <vector>

#include "inference/fit/batch/maximum.hpp"
#include "modelling/graph/batch/batch_evaluator.hpp"
#include "modelling/graph/ranges.hpp"
#include "modelling/graph/sums/sum_forms.hpp"

namespace thetahat::fit {

struct BatchProblem {
  graph::SumForm log_likelihood;  ///< with its second derivatives
  Node has_form;                  ///< whether that form is the right one
  Nodes start;
  std::vector<graph::Bounds> bounds;
  Node objective_scale;  ///< as in solve::Search
};

class BatchNewton {
 public:
  /// The search keeps its state in the parameters after the model's.
  explicit BatchNewton(const BatchProblem& problem);

  /// Gives whether the batch can evaluate the problem.
  bool compile(graph::BatchEvaluator& batch);
  /// Searches on each of the batch's first `count` data sets.
  void search(std::size_t count);
  /// What the last search found.
  const Maximum& maximum() const { return maximum_; }

 private:
  /// Parameters, and the values that they are all to take at once.
  struct Assignment {
    void add(Node parameter, Node value);
    void compile(graph::BatchEvaluator& batch);
    void run(std::size_t count, const double* is_wanted);

    Nodes parameters, values;
    graph::BatchTape* tape = nullptr;
    std::vector<double*> columns;
  };
  struct Expansion;
  struct State;

  Expansion expand(const BatchProblem& problem, const State& state);
  void write_start(const BatchProblem& problem, const State& state);
  void write_step(const BatchProblem& problem, const State& state);
  void write_maximum(const BatchProblem& problem, const State& state);

  Assignment start_, step_;
  Maximum maximum_;
  Node goes_on_;
  const double* going_on_ = nullptr;
};

}  // namespace thetahat::fit
