// The th_model through which an estimator plugin reaches a method's model and the solver. Its C
// functions let no exception through.
#pragma once

#include <thetahat/abi.h>

#include <optional>
#include <vector>

#include "inference/fit/closed_form.hpp"
#include "inference/fit/statements_adapter.hpp"
#include "inference/solve/starts/global_search.hpp"
#include "modelling/model/constraints/parameter_tables.hpp"

namespace thetahat::fit {

/// What stands behind a th_model. All of it must outlive the adapter.
struct ModelServices {
  ModelFunctions& functions;
  ClosedForm& closed_form;
  solve::Solver& solver;
  solve::GlobalSearch& global_search;
};

class ModelAdapter {
 public:
  ModelAdapter(const Method& method, ModelServices services, const LentRows& rows,
               DeferredError& error);
  ModelAdapter(const ModelAdapter&) = delete;
  ModelAdapter& operator=(const ModelAdapter&) = delete;

  const th_model& table() const { return table_; }

  /// Of the model so far, in this process and in those of its tasks.
  std::size_t evaluations() const;
  /// Whether the plugin has asked for the weights, or has used only the log likelihood, which holds
  /// them, and never the rows.
  bool has_read_weights() const {
    return has_asked_for_weights_ || (has_asked_for_likelihood_ && !has_asked_for_rows_);
  }

 private:
  static ModelAdapter& of(void* context) { return *static_cast<ModelAdapter*>(context); }

  void fill_functions();
  void fill_solver();
  void fill_rows(const Method& method);
  void fill_extensions(const Method& method);
  void fill_parameters(const Method& method);
  void fill_posterior();
  const double* lend_column(std::size_t index);
  void run_tasks(th_task task, void* state, std::size_t count, std::span<double> outputs);

  ModelFunctions& functions_;
  ClosedForm& closed_form_;
  solve::Solver& solver_;
  DeferredError& error_;
  StatementsAdapter statements_;
  const LentRows& rows_;
  graph::Tape* columns_ = nullptr;  ///< the row expressions, then any weights and frequencies
  std::vector<std::vector<double>> written_out_;  ///< by row expression
  bool is_weighted_;
  bool has_asked_for_weights_ = false, has_asked_for_likelihood_ = false,
       has_asked_for_rows_ = false;
  std::vector<const char*> expression_names_;
  std::size_t evaluations_elsewhere_ = 0;             ///< by tasks that ran in other processes
  std::optional<model::ParameterTables> parameters_;  ///< a posterior has its own
  th_weights weights_extension_{};
  std::map<std::string, th_quantity*, std::less<>> expression_options_;
  th_expressions expressions_extension_{};
  th_prior prior_extension_{};
  th_restricted restricted_extension_{};
  th_model table_{};
};

}  // namespace thetahat::fit
