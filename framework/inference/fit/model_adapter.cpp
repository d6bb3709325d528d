#include "inference/fit/model_adapter.hpp"

#include <algorithm>
#include <cstdio>

#include "base/loader/plugin_call.hpp"
#include "base/os/tasks.hpp"
#include "inference/fit/plugin_objective.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {
namespace {

th_status status_for(bool has_succeeded, th_error* error, const char* otherwise) {
  if (has_succeeded) return TH_OK;
  std::snprintf(error->text, sizeof error->text, "%s", otherwise);
  return TH_FAILED;
}

}  // namespace

ModelAdapter::ModelAdapter(const Method& method, ModelServices services, DeferredError& error)
    : functions_(services.functions),
      closed_form_(services.closed_form),
      solver_(services.solver),
      error_(error),
      statements_(functions_, error),
      is_weighted_(method.weights),
      table_{.size = sizeof(th_model),
             .dimension = static_cast<std::uint32_t>(functions_.transform().dimension()),
             .context = this} {
  if (method.traits.reads_statements) {
    for (const model::Observation& observation : method.model.observations)
      statements_.add(observation);
  }
  table_.statement_count = statements_.tables().size();
  table_.statements = statements_.tables().data();
  fill_functions();
  fill_solver();
  fill_rows(method);
  if (functions_.log_posterior() != nullptr) fill_posterior();
}

std::size_t ModelAdapter::evaluations() const {
  return functions_.evaluations() + statements_.evaluations() + evaluations_elsewhere_;
}

void ModelAdapter::fill_functions() {
  table_.start = [](void* context, double* point) {
    of(context).error_.attempt([&] { of(context).functions_.find_start(point); });
  };
  table_.log_likelihood = [](void* context, const double* point, double* gradient,
                             double* hessian) {
    return of(context).error_.guard(-infinity, [&, &functions = of(context).functions_] {
      functions.load_bounds();
      return functions.log_likelihood().evaluate(point, gradient, hessian);
    });
  };
  table_.log_prior = [](void* context, const double* point, double* gradient, double* hessian) {
    return of(context).error_.guard(-infinity, [&, &functions = of(context).functions_] {
      functions.load_bounds();
      return functions.log_prior().evaluate(point, gradient, hessian);
    });
  };
  table_.closed_form = [](void* context) {
    return of(context).error_.guard(0, [&] { return of(context).closed_form_.solve() ? 1 : 0; });
  };
  table_.run_tasks = [](void* context, th_task task, void* state, std::uint32_t count,
                        double* outputs, std::uint64_t output_length, th_error* error) {
    const bool have_run = of(context).error_.attempt([&] {
      if (count > 0) of(context).run_tasks(task, state, count, {outputs, count * output_length});
    });
    return status_for(have_run, error, "a task failed");
  };
}

void ModelAdapter::fill_solver() {
  table_.minimize = [](void* context, const th_objective* table, double* point, th_error* error) {
    ModelAdapter& self = of(context);
    const bool has_searched = self.error_.attempt([&] {
      PluginObjective objective(*table);
      self.functions_.load_bounds();
      self.solver_.minimize(objective, point);
    });
    return status_for(has_searched, error, "the search failed");
  };
  table_.set_aside = [](void* context, std::uint32_t coordinate) {
    ModelAdapter& self = of(context);
    self.error_.attempt([&] {
      if (coordinate >= self.table_.dimension)
        throw loader::PluginError("there is no such coordinate to set aside");
      self.solver_.set_aside(coordinate);
    });
  };
}

void ModelAdapter::fill_rows(const Method& method) {
  Nodes columns;
  for (const model::Estimand& expression : method.row_expressions) {
    columns.push_back(broadcast(expression.value, per_row));
    expression_names_.push_back(expression.name.c_str());
  }
  if (method.weights) columns.push_back(method.weights);
  rows_ = &functions_.evaluator().compile(columns);
  table_.expression_names = expression_names_.data();
  table_.expression_count = expression_names_.size();

  table_.rows = [](void* context) -> std::uint64_t {
    return of(context).functions_.evaluator().data().rows;
  };
  table_.expression = [](void* context, std::uint32_t index) {
    ModelAdapter& self = of(context);
    self.error_.attempt([&] { self.rows_->run(); });
    return self.rows_->result(index);
  };
  table_.weights = [](void* context) {
    const th_model& table = of(context).table_;
    return of(context).is_weighted_ ? table.expression(context, table.expression_count) : nullptr;
  };
}

void ModelAdapter::fill_posterior() {
  table_.parameters = functions_.log_posterior()->parameters().data();
  table_.parameter_count = functions_.log_posterior()->parameters().size();
  table_.to_parameters = [](void* context, const double* point, double* parameters) {
    of(context).error_.attempt([&, &functions = of(context).functions_] {
      functions.load_bounds();
      functions.log_posterior()->to_parameters(point);
      std::ranges::copy(functions.evaluator().parameters(), parameters);
    });
  };
  table_.log_posterior = [](void* context, const double* point, double* gradient, double* hessian) {
    return of(context).error_.guard(-infinity, [&, &functions = of(context).functions_] {
      functions.load_bounds();
      return functions.log_posterior()->evaluate(point, gradient, hessian);
    });
  };
  table_.decouple = [](void* context, double* point) {
    return of(context).error_.guard(0, [&, &functions = of(context).functions_] {
      functions.load_bounds();
      return functions.log_posterior()->noncentre(point) ? 1 : 0;
    });
  };
}

/// Each task's output is followed by its count of evaluations, which its process may take with it.
void ModelAdapter::run_tasks(th_task task, void* state, std::size_t count,
                             std::span<double> outputs) {
  const std::size_t length = outputs.size() / count;
  const std::size_t before = evaluations();
  std::vector<double> counted(outputs.size() + count);
  os::run_tasks(count, counted, [&](std::size_t index, std::span<double> output) {
    functions_.evaluator().forget_results();
    const std::size_t start = evaluations();
    loader::call_plugin([&](th_error* error) {
      const th_status status = task(state, index, output.data(), error);
      error_.rethrow();
      return status;
    });
    output.back() = static_cast<double>(evaluations() - start);
  });
  functions_.evaluator().forget_results();
  evaluations_elsewhere_ -= evaluations() - before;
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(&counted[i * (length + 1)], length, outputs.begin() + i * length);
    evaluations_elsewhere_ += static_cast<std::size_t>(counted[i * (length + 1) + length]);
  }
}

}  // namespace thetahat::fit
