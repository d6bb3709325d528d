// The statements of a model as an estimator plugin sees them, and the quantities in them.
#pragma once

#include <thetahat/abi.h>

#include <deque>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "inference/solve/nonsmooth/kinks.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/statements.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::fit {

class LentStatements {
 public:
  /// What goes wrong inside a call from the plugin is put in `failure`, if that is empty.
  /// `load_bounds` gives the coordinates their meaning for the current data set.
  LentStatements(graph::Evaluator& evaluator, model::Transform& coordinates,
                 const solve::Corners& corners, std::exception_ptr& failure,
                 std::function<void()> load_bounds);
  LentStatements(const LentStatements&) = delete;
  LentStatements& operator=(const LentStatements&) = delete;
  ~LentStatements();

  void add(const model::Observation& observation);
  const std::vector<const th_statement*>& tables() const { return tables_; }

  /// To be called when the data or the meaning of the coordinates has changed.
  void forget() { ++epoch_; }
  std::size_t evaluations() const { return evaluations_; }

 private:
  class Quantity;

  struct Statement {
    LentStatements& owner;
    distributions::DistributionPointer distribution;
    std::string family;
    std::vector<const th_quantity*> arguments;
    th_statement table;
  };

  th_quantity* lend(Node node);
  const th_quantity* lend_with_factors(Node node);

  graph::Evaluator& evaluator_;
  model::Transform& coordinates_;
  const solve::Corners& corners_;
  std::exception_ptr& failure_;
  std::function<void()> load_bounds_;
  std::vector<std::unique_ptr<Quantity>> quantities_;
  std::deque<Statement> statements_;
  std::vector<const th_statement*> tables_;
  std::uint64_t epoch_ = 1;
  std::size_t evaluations_ = 0;
};

}  // namespace thetahat::fit
