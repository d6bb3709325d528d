#include "inference/solve/starts/variable_projection.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/derivatives.hpp"

namespace thetahat::solve {
namespace {

constexpr int most_projection_steps = 40;
/// Marquardt's damping: the first after a failure, and its change with each step.
constexpr double least_damping = 1e-8, damping_factor = 30, most_damping = 1e3;
/// The steps end when one gains less than this in log likelihood.
constexpr double slight_gain = 1e-4;

}  // namespace

VariableProjection::VariableProjection(LinearPart& part, RowSample& sample,
                                       const model::Transform& transform)
    : part_(part), sample_(sample), transform_(transform) {
  Nodes results{part.curve()};
  for (const auto& [parameter, derivative] : graph::Differentiator().by_parameter(results[0])) {
    parameters_.push_back(parameter->index);
    results.push_back(derivative);
  }
  step_.resize(parameters_.size());
  if (parameters_.size() > part.parameters().size() &&
      parameters_.size() <= LinearPart::most_parameters)
    tape_ = &sample.compile(results);
}

double VariableProjection::squares_at(const std::vector<double>& parameters) {
  sample_.set_parameters(parameters);
  tape_->run();
  residuals_.clear();
  for (const std::uint32_t row : part_.usable_rows()) {
    residuals_.push_back(part_.response().root_weight(row) *
                         (part_.response().value(row) - tape_->result(0)[row]));
  }
  return sdk::dot(residuals_.data(), residuals_.data(), residuals_.size());
}

/// The nonlinear part of a Gauss-Newton step in all the parameters is Kaufman's step.
bool VariableProjection::take_step(const std::vector<double>& parameters, double damping) {
  squares_at(parameters);
  const std::size_t rows = residuals_.size();
  const std::size_t count = parameters_.size();
  const auto is_linear = [&](std::size_t k) {
    return std::ranges::count(part_.parameters(), parameters_[k]) > 0;
  };
  double* column = qr_.matrix(rows + count, count);
  for (std::size_t k = 0; k < count; ++k, column += rows + count) {
    std::ranges::transform(part_.usable_rows(), column, [&](std::uint32_t row) {
      return part_.response().root_weight(row) * tape_->result(1 + k)[row];
    });
    std::fill_n(column + rows, count, 0.0);
    if (!is_linear(k)) column[rows + k] = std::sqrt(damping * sdk::dot(column, column, rows));
  }
  if (!qr_.factor()) return false;
  residuals_.resize(rows + count);
  qr_.rotate(residuals_.data());
  qr_.solve(residuals_.data(), step_.data());

  trial_ = parameters;
  for (std::size_t k = 0; k < count; ++k) trial_[parameters_[k]] += is_linear(k) ? 0 : step_[k];
  return part_.solve(trial_) && std::ranges::all_of(parameters_, [this](std::uint32_t i) {
           return trial_[i] > transform_.bounds(i).lower && trial_[i] < transform_.bounds(i).upper;
         });
}

void VariableProjection::descend(std::vector<double>& parameters) {
  if (tape_ == nullptr || part_.usable_rows().empty()) return;
  const auto rows = static_cast<double>(part_.usable_rows().size());
  double squares = squares_at(parameters);
  double damping = 0;
  for (int step = 0; step < most_projection_steps && damping <= most_damping; ++step) {
    const double reached = take_step(parameters, damping) ? squares_at(trial_) : infinity;
    const double gain = rows / 2 * std::log(squares / reached);
    if (gain > 0) {
      parameters = trial_;
      squares = reached;
    }
    if (std::abs(gain) < slight_gain) return;
    damping =
        gain > 0 ? damping / damping_factor : std::max(damping * damping_factor, least_damping);
  }
}

}  // namespace thetahat::solve
