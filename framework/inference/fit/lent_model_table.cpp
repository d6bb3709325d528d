// The C functions of th_model, which call a LentModel and let no exception through.
#include <algorithm>
#include <cstdio>

#include "base/loader/abi_growth.hpp"
#include "base/loader/plugin_call.hpp"
#include "inference/fit/model_adapter.hpp"

namespace thetahat::fit {

template <class Result, class Body>
Result LentModel::guard(void* context, Result on_failure, Body body) noexcept {
  auto& self = *static_cast<LentModel*>(context);
  try {
    return body(self);
  } catch (...) {
    if (!self.failure_) self.failure_ = std::current_exception();
    return on_failure;
  }
}

void LentModel::fill_table() {
  using Self = LentModel;
  table_ = {.size = sizeof(th_model),
            .dimension = static_cast<std::uint32_t>(coordinates.dimension()),
            .context = this};
  table_.start = [](void* context, double* point) {
    guard(context, 0, [&](Self& self) { return self.start(point), 0; });
  };
  table_.log_likelihood = [](void* context, const double* point, double* gradient,
                             double* hessian) {
    return guard(context, -infinity, [&](Self& self) {
      self.load_bounds();
      return self.likelihood.evaluate(point, gradient, hessian);
    });
  };
  table_.log_prior = [](void* context, const double* point, double* gradient, double* hessian) {
    return guard(context, -infinity, [&](Self& self) {
      self.load_bounds();
      return self.prior.evaluate(point, gradient, hessian);
    });
  };
  table_.closed_form = [](void* context) {
    return guard(context, 0, [](Self& self) { return self.solve_in_closed_form() ? 1 : 0; });
  };
  table_.minimize = [](void* context, const th_objective* objective, double* point,
                       th_error* error) {
    const th_status status = guard(context, TH_FAILED, [&](Self& self) {
      loader::require_size(*objective, "th_objective");
      self.minimize(*objective, point);
      return TH_OK;
    });
    if (status != TH_OK) std::snprintf(error->text, sizeof error->text, "the search failed");
    return status;
  };
  table_.set_aside = [](void* context, std::uint32_t coordinate) {
    guard(context, 0, [&](Self& self) {
      if (coordinate >= self.coordinates.dimension())
        throw loader::PluginError("there is no such coordinate to set aside");
      self.search.hold(coordinate, true);
      self.set_aside_.push_back(coordinate);
      return 0;
    });
  };
  table_.run_tasks = [](void* context, th_task task, void* state, std::uint32_t count,
                        double* outputs, std::uint64_t output_length, th_error* error) {
    const th_status status = guard(context, TH_FAILED, [&](Self& self) {
      if (count > 0) self.run_tasks(task, state, count, {outputs, count * output_length});
      return TH_OK;
    });
    if (status != TH_OK) std::snprintf(error->text, sizeof error->text, "a task failed");
    return status;
  };
}

void LentModel::fill_data_table() {
  using Self = LentModel;
  table_.rows = [](void* context) -> std::uint64_t {
    return static_cast<Self*>(context)->evaluator_.data().rows;
  };
  table_.expression = [](void* context, std::uint32_t index) {
    const graph::Tape& rows = *static_cast<Self*>(context)->rows_;
    guard(context, 0, [](Self& self) { return self.rows_->run(), 0; });
    return rows.result(index);
  };
  table_.weights = [](void* context) {
    const Self& self = *static_cast<Self*>(context);
    return self.is_weighted_ ? self.table_.expression(context, self.table_.expression_count)
                             : nullptr;
  };
  table_.expression_names = expression_names_.data();
  table_.expression_count = expression_names_.size();
  table_.statement_count = statements_.tables().size();
  table_.statements = statements_.tables().data();
}

void LentModel::fill_posterior_table() {
  using Self = LentModel;
  table_.parameters = posterior->parameters().data();
  table_.parameter_count = posterior->parameters().size();
  table_.to_parameters = [](void* context, const double* point, double* parameters) {
    guard(context, 0, [&](Self& self) {
      self.load_bounds();
      self.posterior->to_parameters(point);
      return std::ranges::copy(self.evaluator_.parameters(), parameters), 0;
    });
  };
  table_.log_posterior = [](void* context, const double* point, double* gradient, double* hessian) {
    return guard(context, -infinity, [&](Self& self) {
      self.load_bounds();
      return self.posterior->evaluate(point, gradient, hessian);
    });
  };
  table_.decouple = [](void* context, double* point) {
    return guard(context, 0, [&](Self& self) {
      self.load_bounds();
      return self.posterior->decouple(point) ? 1 : 0;
    });
  };
}

}  // namespace thetahat::fit
