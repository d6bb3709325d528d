// All that a Fitter needs to know of a method.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "inference/fit/data_adapter.hpp"
#include "inference/fit/data_checker.hpp"
#include "inference/solve/search.hpp"
#include "modelling/model/estimands.hpp"
#include "modelling/model/prediction.hpp"

namespace thetahat::fit {

inline bool runs_a_program(const th_estimator& estimator) {
  return std::ranges::count(std::span(estimator.options, estimator.option_count), TH_OPTION_PROGRAM,
                            &th_option::type) > 0;
}

struct Resampling;

struct Method {
  /// Whether its estimator has any of these TH_ESTIMATOR flags.
  bool has(std::uint32_t flags) const { return (estimator->flags & flags) != 0; }

  model::Model model;
  std::vector<model::Estimand> estimands;  ///< the host's to compute, of the working parameters
  std::vector<model::Estimand> row_expressions;  ///< the estimator's
  Node weights, cluster;                         ///< or none
  const th_estimator* estimator = nullptr;
  loader::OptionValues estimator_options;
  solve::OptimizerChoice optimizer;
  RowDescriber describe_row;
  std::vector<Name> lent_names;  ///< of the columns in `lending`
  PluginInputs lending;

  double level = 0.95;
  experiment::ErrorKind se = experiment::ErrorKind::observed;
  experiment::IntervalKind interval = experiment::IntervalKind::transformed;
  std::shared_ptr<const Resampling> resampling;  ///< for a bootstrap

  std::shared_ptr<const model::Prediction> prediction;  ///< for [predict]

  /// For one continuous outcome, each row's log cdf and log survival; else nothing.
  Nodes tails;
};

struct Resampling {
  std::size_t count = 0;
  /// The method again, reading the columns from `first_slot` on in place of its weights or, if
  /// there are `outcomes`, in place of those.
  Method method;
  std::size_t first_slot = 0;
  Nodes outcomes;  ///< drawn from the original model, at its working parameters
};

}  // namespace thetahat::fit
