// An estimator's th_objective, as the solver takes it.
#pragma once

#include <thetahat/abi.h>

#include "base/loader/abi_growth.hpp"
#include "inference/solve/objective.hpp"

namespace thetahat::fit {

class PluginObjective final : public solve::Objective {
 public:
  /// Throws a PluginError for a table that is too small.
  explicit PluginObjective(const th_objective& table) : table_(&table) {
    loader::require_size(table, "th_objective");
  }

  double evaluate(const double* point, double* gradient, solve::Hessian* hessian) override {
    return table_->evaluate(table_->context, point, gradient, dense_or_null(hessian));
  }

  bool has_residuals() const override { return table_->residuals != nullptr; }
  std::size_t residual_count() const override { return table_->residual_count; }
  double residuals(const double* point, double* values, double* jacobian) override {
    return table_->residuals(table_->context, point, values, jacobian);
  }

 private:
  const th_objective* table_;
};

}  // namespace thetahat::fit
