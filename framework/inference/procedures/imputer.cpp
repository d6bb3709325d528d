#include "inference/procedures/imputer.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "inference/posterior/posterior.hpp"

namespace thetahat::procedures {
namespace {

/// The sites of the parameters' random numbers, which those of the values do not reach.
constexpr std::uint32_t normals_site = UINT32_MAX, uniform_site = UINT32_MAX - 1;
/// A change is carried to the unconstrained coordinates by a difference over this part of it.
constexpr double coordinate_step = 1e-4;

graph::DataSet with_frozen(graph::DataSet data, const graph::Tape& frozen, std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) data.drawn.push_back(frozen.result(k));
  return data;
}

Nodes outputs_of(const ImputerCode& code) {
  Nodes outputs = code.completed;
  outputs.push_back(code.fails);
  return outputs;
}

/// A B with B'B for the covariance. A parameter without an error is held.
std::vector<double> root_of(const solve::Covariance& covariance, std::size_t size) {
  if (!covariance.root.empty()) return covariance.root;
  std::vector<double> root = covariance.matrix;
  std::ranges::replace_if(
      root, [](double x) { return std::isnan(x); }, 0);
  sdk::take_root(root.data(), size);
  return root;
}

}  // namespace

Imputer::Imputer(const ImputerCode& code, const Stage& stage, const fit::ProcedureMaker& make,
                 const fit::Context& context)
    : code_(code),
      original_(context.data),
      staged_(stage, make, context, nullptr),
      transform_(stage.method->model.parameters, stage.method->model.simplexes,
                 stage.method->model.covariances),
      of_fitted_rows_(staged_.rows(), stage.method->model.parameters.size()),
      frozen_(of_fitted_rows_.compile(code.frozen)),
      data_(with_frozen(context.data, frozen_, code.frozen.size())),
      of_all_rows_(data_, stage.method->model.parameters.size() + 1),
      completed_(of_all_rows_.compile(outputs_of(code))) {
  transform_.keep_references();
}

bool Imputer::draw(numerics::RandomStream stream) {
  const std::span<double> parameters = of_all_rows_.parameters();
  draw_parameters(stream, parameters);
  std::copy_n(parameters.begin(), parameters.size() - 1, of_fitted_rows_.parameters().begin());
  of_fitted_rows_.data_changed();
  frozen_.run();
  data_.rows = original_.rows;
  data_.stream = stream;
  of_all_rows_.data_changed();
  completed_.run();
  return completed_.number(code_.completed.size()) == 0;
}

/// After least squares, s^2 is S over a chi-squared on the residual degrees of freedom, and the
/// coefficients are normal given it: their posterior under a flat prior.
void Imputer::draw_parameters(numerics::RandomStream stream, std::span<double> parameters) {
  const std::size_t size = parameters.size() - 1;
  const double uniform = numerics::uniform_at(stream, uniform_site, 0, 0);
  double& scale = parameters[size] = 1;
  if (fit_->posterior != nullptr) {
    const posterior::WeightedPoints& points = fit_->posterior->unweighted_points();
    std::copy_n(points[static_cast<std::size_t>(uniform * static_cast<double>(points.size()))],
                size, parameters.begin());
    return;
  }
  const double degrees_of_freedom = fit_->degrees_of_freedom;
  if (!code_.of_scale.empty() && std::isfinite(degrees_of_freedom))
    scale =
        std::sqrt(degrees_of_freedom / numerics::chi_squared_quantile(degrees_of_freedom, uniform));
  const std::vector<double> root = root_of(fit_->covariance, size);
  numerics::Buffer normals(size + 1);
  numerics::random_kernels().fill_normal(stream, normals_site, 0, normals.data(), size);
  std::vector<double> change(size);
  for (std::size_t k = 0; k < root.size(); ++k)
    change[k % size] += scale * normals[k / size] * root[k];
  for (const std::uint32_t j : code_.of_scale) change[j] = 0;
  move_by(change, parameters);
}

/// The draw is normal in the unconstrained coordinates, and so keeps to the bounds.
void Imputer::move_by(const std::vector<double>& change, std::span<double> parameters) {
  const std::vector<double>& fitted = fit_->finite_parameters;
  std::vector<double> near = fitted, from(transform_.dimension()), to(from);
  for (std::size_t j = 0; j < near.size(); ++j) near[j] += coordinate_step * change[j];
  transform_.from_parameters(fitted.data(), from.data());
  transform_.from_parameters(near.data(), to.data());
  for (std::size_t j = 0; j < to.size(); ++j) to[j] = from[j] + (to[j] - from[j]) / coordinate_step;
  transform_.to_parameters(to.data(), parameters.data());
  for (std::size_t j = 0; j < near.size(); ++j) {
    if (change[j] == 0) parameters[j] = fitted[j];
  }
}

}  // namespace thetahat::procedures
