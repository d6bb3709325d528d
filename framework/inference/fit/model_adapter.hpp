// The th_model that an estimator plugin is lent, and the state behind it.
#pragma once

#include <thetahat/abi.h>

#include <exception>
#include <string>
#include <vector>

#include "inference/fit/method.hpp"
#include "inference/fit/statements_adapter.hpp"
#include "inference/posterior/posterior_density.hpp"
#include "inference/solve/loss_scaling.hpp"
#include "inference/solve/nonsmooth/smoothing.hpp"
#include "modelling/model/log_density.hpp"

namespace thetahat::fit {

class LentModel {
 public:
  /// `method` must outlive it.
  LentModel(Graph& graph, graph::Evaluator& evaluator, const Method& method);
  LentModel(const LentModel&) = delete;
  LentModel& operator=(const LentModel&) = delete;

  const th_model& table() const { return table_; }

  /// For a new fit, whose search will start with any corners rounded by this share.
  void begin(double total_weight, double rounding_share);
  /// Throws what went wrong inside a call from the plugin, which could not be thrown through it.
  void rethrow();

  /// The results of Model::closed_form, if they answer for this data set.
  bool has_closed_form() const { return has_closed_form_; }
  const graph::Tape& closed_form() const { return *closed_form_; }

  /// The coordinates that the estimator has kept out of this fit's searches.
  const std::vector<std::size_t>& set_aside() const { return set_aside_; }

  void forget_evaluations();
  std::size_t evaluations() const;
  /// Gives the coordinates their meaning for the current data set, unless they have it.
  void load_bounds();

  model::Transform coordinates;
  solve::Corners corners;
  model::LogDensity likelihood, prior;
  solve::Search search;
  solve::Rounding rounding;
  std::unique_ptr<posterior::PosteriorDensity> posterior;  ///< for an estimator that gives one

 private:
  template <class Result, class Body>
  static Result guard(void* context, Result on_failure, Body body) noexcept;
  void fill_table();
  void fill_data_table();
  void fill_posterior_table();

  void minimize(const th_objective& objective, double* point);
  void run_tasks(th_task task, void* state, std::size_t count, std::span<double> outputs);
  void start(double* point);
  void find_feasible_start(double* point);
  bool is_feasible(const double* point, bool with_derivatives);
  bool solve_in_closed_form();

  graph::Evaluator& evaluator_;
  const model::Model& model_;
  graph::Tape* closed_form_ = nullptr;
  graph::Tape* starts_ = nullptr;
  graph::Tape* rows_ = nullptr;  ///< the row expressions, then any weights
  bool is_weighted_;
  bool must_support_data_;
  bool has_bounds_ = false;
  bool has_closed_form_ = false;
  std::vector<double> values_, gradient_, hessian_;
  std::vector<const char*> expression_names_;
  std::vector<std::size_t> set_aside_;
  std::exception_ptr failure_;
  std::unique_ptr<solve::LossSearch> loss_search_;
  std::size_t evaluations_elsewhere_ = 0;  ///< by tasks that ran in other processes
  LentStatements statements_;
  th_model table_{};
};

}  // namespace thetahat::fit
