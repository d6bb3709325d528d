#include "inference/fit/model_adapter.hpp"

#include <algorithm>
#include <cstdio>
#include <string_view>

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

ModelAdapter::ModelAdapter(const Method& method, ModelServices services, const LentRows& rows,
                           DeferredError& error)
    : functions_(services.functions),
      closed_form_(services.closed_form),
      solver_(services.solver),
      error_(error),
      statements_(functions_, rows, error),
      rows_(rows),
      is_weighted_(method.weights && !rows.are_written_out()),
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
  fill_extensions(method);
  functions_.log_posterior() != nullptr ? fill_posterior() : fill_parameters(method);
}

std::size_t ModelAdapter::evaluations() const {
  return functions_.evaluations() + statements_.evaluations() + evaluations_elsewhere_;
}

void ModelAdapter::fill_functions() {
  table_.start = [](void* context, double* point) {
    ModelAdapter& self = of(context);
    self.error_.attempt([&] { self.functions_.find_start(point); });
    if (self.parameters_) self.parameters_->take_bounds(self.functions_.transform());
  };
  table_.log_likelihood = [](void* context, const double* point, double* gradient,
                             double* hessian) {
    of(context).has_asked_for_likelihood_ = true;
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
    of(context).has_asked_for_likelihood_ = true;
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
  if (is_weighted_) {
    const graph::Rows rows = method.rows(*method.weights->graph);
    const bool is_rescaled = !method.are_weights_counts && method.model.likelihood.empty() &&
                             !method.traits.has_own_likelihood;
    columns.push_back(is_rescaled ? method.weights * (rows.sample_size() / rows.total_weight())
                                  : method.weights);
    columns.push_back(method.are_weights_counts ? method.weights : method.frequencies);
  }
  columns_ = &functions_.evaluator().compile(columns);
  if (rows_.are_written_out()) written_out_.resize(columns.size());
  table_.expression_names = expression_names_.data();
  table_.expression_count = expression_names_.size();

  table_.rows = [](void* context) -> std::uint64_t {
    of(context).has_asked_for_rows_ = true;
    return of(context).rows_.size();
  };
  table_.expression = [](void* context, std::uint32_t index) {
    return of(context).lend_column(index);
  };
  table_.weights = [](void* context) {
    ModelAdapter& self = of(context);
    self.has_asked_for_weights_ = true;
    return self.is_weighted_ ? self.lend_column(self.table_.expression_count) : nullptr;
  };
}

const double* ModelAdapter::lend_column(std::size_t index) {
  error_.attempt([&] { columns_->run(); });
  if (!rows_.are_written_out()) return columns_->result(index);
  std::vector<double>& column = written_out_[index];
  column.resize(rows_.size());
  rows_.copy(columns_->result(index), column.data());
  return column.data();
}

void ModelAdapter::fill_extensions(const Method& method) {
  weights_extension_ = {.size = sizeof(th_weights),
                        .are_counts = method.are_weights_counts ? 1U : 0U,
                        .context = this};
  weights_extension_.frequencies = [](void* context) {
    ModelAdapter& self = of(context);
    return self.is_weighted_ ? self.lend_column(self.table_.expression_count + 1) : nullptr;
  };
  if (method.traits.restricts_likelihood) {
    restricted_extension_ = {sizeof(th_restricted), this, [](void* context, std::uint32_t kind) {
                               of(context).functions_.marginal()->choose_degrees_of_freedom(kind);
                             }};
  }
  for (const auto& [name, node] : method.model.expression_options)
    expression_options_[name] = statements_.predictor_of(node);
  expressions_extension_ = {
      sizeof(th_expressions), this, [](void* context, const char* option) -> const th_quantity* {
        const auto found = of(context).expression_options_.find(option);
        return found != of(context).expression_options_.end() ? found->second : nullptr;
      }};
  table_.get_extension = [](void* context, const char* id) -> const void* {
    ModelAdapter& self = of(context);
    const std::string_view wanted = id;
    if (wanted == TH_EXTENSION_WEIGHTS) return &self.weights_extension_;
    if (wanted == TH_EXTENSION_EXPRESSIONS) return &self.expressions_extension_;
    if (wanted == TH_EXTENSION_PRIOR && self.prior_extension_.size > 0)
      return &self.prior_extension_;
    if (wanted == TH_EXTENSION_RESTRICTED && self.restricted_extension_.size > 0)
      return &self.restricted_extension_;
    return nullptr;
  };
}

void ModelAdapter::fill_parameters(const Method& method) {
  const auto& tables = parameters_.emplace(method.model, functions_.transform(), false).tables();
  table_.parameters = tables.data();
  table_.parameter_count = tables.size();
  table_.to_parameters = [](void* context, const double* point, double* parameters) {
    of(context).error_.attempt([&, &functions = of(context).functions_] {
      functions.load_bounds();
      functions.transform().to_parameters(point, parameters);
    });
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
    of(context).has_asked_for_likelihood_ = true;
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
  prior_extension_ = {.size = sizeof(th_prior),
                      .kinds = functions_.log_posterior()->prior_kinds().data(),
                      .context = this};
  prior_extension_.trial_values = [](void* context, const double* point, std::uint32_t coordinate,
                                     std::uint32_t room, double* values) {
    return of(context).error_.guard(0U, [&, &functions = of(context).functions_] {
      if (coordinate >= functions.transform().dimension())
        throw loader::PluginError("there is no such coordinate to try values of");
      functions.load_bounds();
      const std::vector<double> found =
          functions.log_posterior()->trial_values(point, coordinate, room);
      std::ranges::copy(found, values);
      return static_cast<std::uint32_t>(found.size());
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
