// The statements of a model as an estimator plugin sees them, and the quantities in them.
#pragma once

#include <thetahat/abi.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "inference/fit/deferred_error.hpp"
#include "inference/fit/lent_rows.hpp"
#include "inference/fit/model_functions.hpp"

namespace thetahat::fit {

class StatementsAdapter {
 public:
  StatementsAdapter(ModelFunctions& functions, const LentRows& rows, DeferredError& error);
  StatementsAdapter(const StatementsAdapter&) = delete;
  StatementsAdapter& operator=(const StatementsAdapter&) = delete;
  ~StatementsAdapter();

  void add(const model::Observation& observation);
  const std::vector<const th_statement*>& tables() const { return tables_; }

  /// It lasts as long as the adapter. Null for no node.
  th_quantity* quantity_of(Node node);
  /// The same, marked if it is linear in parameters that are their own coordinates.
  th_quantity* predictor_of(Node node);

  std::size_t evaluations() const { return evaluations_; }

 private:
  class Quantity;

  struct Statement {
    StatementsAdapter& owner;
    distributions::DistributionPointer distribution;
    std::string family;
    std::vector<const th_quantity*> arguments;
    th_statement table;
  };

  const th_quantity* factored_quantity_of(Node node);

  ModelFunctions& functions_;
  const LentRows& rows_;
  DeferredError& error_;
  std::vector<std::unique_ptr<Quantity>> quantities_;
  std::deque<Statement> statements_;
  std::vector<const th_statement*> tables_;
  std::size_t evaluations_ = 0;
};

}  // namespace thetahat::fit
