#include "inference/fit/model_adapter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/loader/plugin_call.hpp"
#include "base/os/tasks.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {

LentModel::LentModel(Graph& graph, graph::Evaluator& evaluator, const Method& method)
    : coordinates(method.model.parameters.size(), method.model.simplexes, method.model.covariances),
      corners(evaluator, method),
      likelihood(graph, evaluator, coordinates, corners.rounded(method.model.likelihood),
                 method.model.is_fast),
      prior(graph, evaluator, coordinates, corners.rounded(method.model.prior),
            method.model.is_fast),
      search(method.optimizer, coordinates),
      rounding(corners, evaluator, coordinates, search, [this] { forget_evaluations(); }),
      evaluator_(evaluator),
      model_(method.model),
      is_weighted_(method.weights),
      must_support_data_((method.estimator->flags & TH_ESTIMATOR_EQUATIONS) == 0),
      values_(model_.parameters.size()),
      gradient_(coordinates.dimension()),
      statements_(evaluator, coordinates, corners, failure_, [this] { load_bounds(); }) {
  if ((method.estimator->flags & TH_ESTIMATOR_STATEMENTS) != 0) {
    for (const model::Observation& observation : model_.observations) statements_.add(observation);
  }
  Nodes columns;
  for (const model::Estimand& expression : method.row_expressions) {
    columns.push_back(broadcast(expression.value, per_row));
    expression_names_.push_back(expression.name.c_str());
  }
  if (method.weights) columns.push_back(method.weights);
  rows_ = &evaluator.compile(columns);
  fill_table();
  fill_data_table();
  if (model_.loss)
    loss_search_ =
        std::make_unique<solve::LossSearch>(evaluator, method, coordinates, search, rounding);
  if (method.has(TH_ESTIMATOR_POSTERIOR)) {
    posterior =
        std::make_unique<posterior::PosteriorDensity>(graph, evaluator, model_, coordinates);
    fill_posterior_table();
  }
}

void LentModel::minimize(const th_objective& objective, double* point) {
  load_bounds();
  if (loss_search_) return loss_search_->minimize(objective, point);
  rounding.start(objective, point);
  search.minimize(objective, point);
}

/// Each task's output is followed by its count of evaluations, which its process may take with it.
void LentModel::run_tasks(th_task task, void* state, std::size_t count, std::span<double> outputs) {
  const std::size_t length = outputs.size() / count;
  const std::size_t before = evaluations();
  std::vector<double> counted(outputs.size() + count);
  os::run_tasks(count, counted, [&](std::size_t index, std::span<double> output) {
    forget_evaluations();
    const std::size_t start = evaluations();
    loader::call_plugin([&](th_error* error) {
      const th_status status = task(state, index, output.data(), error);
      rethrow();
      return status;
    });
    output.back() = static_cast<double>(evaluations() - start);
  });
  forget_evaluations();
  evaluations_elsewhere_ -= evaluations() - before;
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(&counted[i * (length + 1)], length, outputs.begin() + i * length);
    evaluations_elsewhere_ += static_cast<std::size_t>(counted[i * (length + 1) + length]);
  }
}

std::size_t LentModel::evaluations() const {
  return likelihood.evaluations() + statements_.evaluations() + evaluations_elsewhere_ +
         (posterior ? posterior->evaluations() : 0);
}

void LentModel::begin(double total_weight, double rounding_share) {
  const graph::DataSet& data = evaluator_.data();
  // Weights that are shares would make every point look close to the optimum in standard errors.
  const double gain = std::max(1.0, static_cast<double>(data.rows) / total_weight);
  search.begin(data.stream.key + 0x9E3779B97F4A7C15 * (data.stream.replication + 1ULL), gain);
  has_bounds_ = has_closed_form_ = false;
  failure_ = nullptr;
  set_aside_.clear();
  rounding.begin(rounding_share);
  if (posterior) posterior->begin();
  forget_evaluations();
}

void LentModel::forget_evaluations() {
  likelihood.forget();
  prior.forget();
  statements_.forget();
}

void LentModel::rethrow() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void LentModel::load_bounds() {
  if (has_bounds_) return;
  const std::size_t size = values_.size();
  if (starts_ == nullptr) {
    Nodes results = model_.start;
    results.insert(results.end(), model_.lower.begin(), model_.lower.end());
    results.insert(results.end(), model_.upper.begin(), model_.upper.end());
    // The likelihood goes first, so that the starts can share its functions of the data.
    if (size > 0 && !posterior) likelihood.compile();
    starts_ = &evaluator_.compile(results);
  }
  starts_->run();
  for (std::size_t i = 0; i < size; ++i) {
    const graph::Bounds supporting{starts_->number(size + i), starts_->number(2 * size + i)};
    coordinates.set_bounds(i, must_support_data_ ? supporting : model_.parameters[i].bounds);
  }
  if (posterior) posterior->describe_bounds();
  has_bounds_ = true;
}

void LentModel::start(double* point) {
  load_bounds();
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = starts_->number(i);
  coordinates.from_parameters(values_.data(), point);
  forget_evaluations();
  if (!is_feasible(point, true)) find_feasible_start(point);
}

/// A search begins with the derivatives at its start, so asking for them here costs nothing.
bool LentModel::is_feasible(const double* point, bool with_derivatives) {
  if (posterior) {
    return posterior->evaluate(point, gradient_.data(), nullptr) > -infinity &&
           std::ranges::all_of(gradient_, [](double x) { return std::isfinite(x); });
  }
  hessian_.resize(gradient_.size() * gradient_.size());
  double* const gradient = with_derivatives ? gradient_.data() : nullptr;
  double* const hessian = with_derivatives ? hessian_.data() : nullptr;
  if (!model_.prior.empty() && prior.evaluate(point, nullptr, nullptr) == -infinity) return false;
  return likelihood.evaluate(point, gradient, hessian) > -infinity &&
         (!with_derivatives ||
          std::ranges::all_of(hessian_, [](double x) { return std::isfinite(x); }));
}

/// Tries a fixed scatter of points, ever wider, around the start and around 0.
void LentModel::find_feasible_start(double* point) {
  const std::vector<double> first(point, point + coordinates.dimension());
  for (std::uint32_t attempt = 0; attempt < 600; ++attempt) {
    const double decades = 1 + attempt / 40.0;
    for (std::uint32_t j = 0; j < first.size(); ++j) {
      const auto spread = [&](std::uint32_t site) {
        return 2 * numerics::uniform_at({}, site, j, attempt) - 1;
      };
      const double size = std::pow(10.0, decades * spread(0));
      if (coordinates.is_transformed(j)) {
        point[j] = first[j] + std::log(size);
      } else if (attempt % 2 == 0) {
        point[j] =
            first[j] + std::copysign(size, spread(1)) * (first[j] != 0 ? std::abs(first[j]) : 1);
      } else {
        point[j] = std::copysign(size, spread(1));
      }
    }
    if (is_feasible(point, false) && is_feasible(point, true)) return;
  }
  std::ranges::copy(first, point);
}

bool LentModel::solve_in_closed_form() {
  if (model_.closed_form.empty()) return false;
  if (closed_form_ == nullptr) closed_form_ = &evaluator_.compile(model_.closed_form);
  closed_form_->run();
  const std::size_t size = values_.size();
  const double log_likelihood = closed_form_->number(size + size * size);
  bool is_regular = std::isfinite(log_likelihood);
  for (std::size_t i = 0; i < size; ++i) {
    const graph::Bounds bounds = model_.parameters[i].bounds;
    const double estimate = closed_form_->number(i);
    const double variance = closed_form_->number(size + i * size + i);
    is_regular &=
        estimate > bounds.lower && estimate < bounds.upper && variance > 0 && variance < infinity;
  }
  return has_closed_form_ = is_regular;
}

}  // namespace thetahat::fit
