// What a method estimates: its parameters, and what `derive` makes of them and of the data.
#pragma once

#include <string>
#include <vector>

#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// One number of the results. A column as an estimand gives one for each row.
struct Estimand {
  std::string name;   ///< "b[age]"
  std::string group;  ///< "b"
  Node value;
  Node se, lower, upper;  ///< the user's own, or none
  std::size_t row = 0;    ///< which of a vector's numbers is meant
  graph::Bounds domain;   ///< what a transformed interval stays within
  bool is_parameter = false;

  /// How the aggregates of the data that it reads bear on its error: see influence.hpp.
  enum class Aggregates {
    none,
    fixed,      ///< it averages over covariates that count as fixed
    varying,    ///< by `influence`
    irregular,  ///< they vary, but not as sums do: a median, a maximum
  };
  Aggregates aggregates = Aggregates::none;
  Node influence;         ///< what each row adds to it, with all its weight; or none
  bool is_check = false;  ///< it is the observed statistic of a predictive check
  Node df, p_value;       ///< the user's own, or none
  bool is_test = false;   ///< its estimate is a statistic, which has no truth or error
  /// Whether it reads an earlier method's results, whose errors are part of its own.
  bool reads_results = false;
  Node stand_in;  ///< if the estimator declares it: the parameter by which `derive` reads it

  /// Those of its nodes that it has.
  Nodes nodes() const {
    Nodes all{value, se, lower, upper, df, p_value};
    std::erase(all, Node());
    return all;
  }
};

/// The parameters' elements, then the derived estimands' elements. With `rows_per_column` 0, a
/// column stays one estimand: a row expression. `outer` replaces the model's scope. Throws an
/// InputError.
std::vector<Estimand> compile_estimands(const ModelStatements& model,
                                        const std::vector<experiment::DeriveEntry>& derive,
                                        std::size_t rows_per_column,
                                        compiler::Scope* outer = nullptr);

}  // namespace thetahat::model
