#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::fit {

/// Where a row came from, such as "line 13"; empty if it was simulated.
using RowDescriber = std::function<std::string(std::size_t row)>;

/// A single number that is true only if all the checks hold on every row.
Node screen_all(Graph& graph, const std::vector<model::DataCheck>& checks);

/// Finds data that the model cannot have given. Most data sets pass a quick screen of a sum or an
/// extreme for each check, and only the others are gone through row by row.
class DataChecker {
 public:
  DataChecker(Graph& graph, graph::Evaluator& evaluator, std::vector<model::DataCheck> checks,
              Node weights, RowDescriber describe_row);

  /// A message about the first row that fails, if any does.
  std::optional<std::string> first_fault();

 private:
  std::optional<std::string> search_rows();

  graph::Evaluator& evaluator_;
  std::vector<model::DataCheck> checks_;
  Node weights_;
  RowDescriber describe_row_;
  graph::Tape& screen_;
  graph::Tape* rows_ = nullptr;
};

}  // namespace thetahat::fit
