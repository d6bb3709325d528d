// All that one fit needs to know of a method.
#pragma once

#include <memory>
#include <vector>

#include <optional>
#include "base/loader/estimator_traits.hpp"
#include "inference/fit/data_adapter.hpp"
#include "inference/fit/data_checker.hpp"
#include "inference/solve/optimizer.hpp"
#include "modelling/model/estimands.hpp"
#include "modelling/model/prediction.hpp"

namespace thetahat::posterior {
struct CheckCode;
}

namespace thetahat::fit {

struct Method {
  /// Its rows, as `rows` and the aggregates see them.
  graph::Rows rows(Graph& graph) const {
    return {graph, weights, are_weights_counts ? weights : frequencies};
  }

  model::Model model;
  std::vector<model::Estimand> estimands;  ///< the host's to compute, of the working parameters
                                           /// Those that read what the estimator declares, as the
                                           /// parameters after the model's.
  std::vector<model::Estimand> late_estimands;
  std::vector<std::vector<model::Estimand>> restrictions;  ///< of each Wald test
  Node weights, cluster;                                   ///< or none
  /// Whether a row of weight w stands for w rows. If not, only the weights' ratios have a meaning.
  bool are_weights_counts = true;
  /// Beside `weights`: how many units each row has for resampling and folds. Those are the weights
  /// if the column has whole numbers, and otherwise 1 for each row that has a weight.
  Node frequencies;
  /// If the method has weights of its own, which are a factor of `weights`: the two as the data
  /// have
  /// them. Those make the units of resampling and the risks.
  struct DataWeights {
    Node weights, frequencies;
  };
  std::optional<DataWeights> data_weights;
  DataWeights of_data() const { return data_weights.value_or(DataWeights{weights, frequencies}); }
  RowDescriber describe_row;

  const th_estimator* estimator = nullptr;
  loader::EstimatorTraits traits;
  /// Whether the estimator minimises something else than the model's likelihood, loss or posterior.
  /// The model's scores then make no sandwich for it, and its likelihood no AIC.
  bool has_own_objective = false;
  /// Whether the estimator takes no weights, and so is lent each row as often as its frequency.
  bool writes_rows_out = false;
  loader::OptionValues estimator_options;
  solve::OptimizerChoice optimizer;
  std::size_t starts = 0;                        ///< 0 if the search chooses
  std::vector<model::Estimand> row_expressions;  ///< the estimator's to compute with
  std::vector<Name> input_names;                 ///< of the columns in `inputs`
  PluginInputs inputs;

  double level = 0.95;
  experiment::ErrorKind se = experiment::ErrorKind::observed;
  /// Whether its sandwich is that of its own scores and those of the fits that it reads, together.
  bool is_stacked = false;
  bool keeps_bread = false;   ///< for that of a later method
  std::string why_no_errors;  ///< for the message, if `se` is none
  experiment::IntervalKind interval = experiment::IntervalKind::transformed;

  /// Whether a fit without a single optimum still estimates what it identifies, as a resample does.
  bool keeps_identified_estimands = false;

  std::shared_ptr<const model::Prediction> prediction;  ///< for [predict]

  bool has_prediction_errors = true;  ///< not if they would leave out those of an earlier fit
  bool leaves_one_out = false;        ///< the option `loo`
  /// For `check`, whose observed statistics are the last of `estimands`; or null.
  std::shared_ptr<const posterior::CheckCode> checks;

  /// For one continuous outcome, each row's log cdf and log survival; else nothing.
  Nodes tails;
};

/// How many of the estimands are parameters. They come first.
std::size_t parameter_estimand_count(const Method& method);

/// The kinks that the host smooths for this method: see solve::Kinks.
Nodes kinks_of(const Method& method);

/// Whether each row moves its estimates by the bread times a score.
bool has_influences(const Method& method);

}  // namespace thetahat::fit
