#include "inference/intervals/working_rows.hpp"

#include <cmath>

#include "modelling/graph/algebra.hpp"

namespace thetahat::intervals {
namespace {

/// A score is x r if the squares of their differences sum to at most this part of those of x.
constexpr double score_mismatch = 1e-14;
/// A parameter whose information from the mean, times its variance, is under this does not move the
/// mean. Rounding leaves that much where it cancels, as k does in k / (k / m).
constexpr double cancelled_information = 1e-18;

}  // namespace

WorkingRows::WorkingRows(graph::Evaluator& evaluator, const model::OutcomeMoments& moments)
    : mean_(evaluator, {&moments.mean, 1}, Nodes{moments.outcome - moments.mean, moments.variance}),
      residuals_(mean_.column(0)),
      variances_(mean_.column(1)),
      row_(evaluator.parameters().size()),
      gap_(evaluator.parameters().size()) {}

double WorkingRows::precision_root(std::size_t row) const {
  return variances_[row] == 0 ? 0 : 1 / std::sqrt(variances_[row]);
}

void WorkingRows::load(std::span<const double> parameters, const model::RowScores& scores,
                       const solve::Covariance& covariance) {
  const std::size_t size = parameters.size();
  mean_.compute_at(parameters);
  std::vector<double> squares(size), gap_squares(size);
  pearson_statistic_ = 0;
  for (const std::uint32_t row : scores.rows()) {
    const double weight = scores.weight(row);
    const double root = precision_root(row);
    const double residual = residuals_[row] * root;
    pearson_statistic_ += weight * residual * residual;
    mean_.add(row, root, row_);
    scores.add_row(row, 1, gap_);
    for (const std::uint32_t j : row_.places()) {
      squares[j] += weight * row_[j] * row_[j] * (1 + residual * residual);
      gap_.add(j, -row_[j] * residual);
    }
    for (const std::uint32_t j : gap_.places()) gap_squares[j] += weight * gap_[j] * gap_[j];
    row_.clear();
    gap_.clear();
  }

  coefficients_.clear();
  is_coefficient_.assign(size, 0);
  mean_parameter_count_ = 0;
  for (std::uint32_t j = 0; j < size; ++j) {
    if (!(squares[j] * covariance.matrix[j * size + j] > cancelled_information)) continue;
    ++mean_parameter_count_;
    if (!(gap_squares[j] <= score_mismatch * squares[j])) continue;
    coefficients_.push_back(j);
    is_coefficient_[j] = 1;
  }
}

void WorkingRows::add_row(std::size_t row, double factor, model::SparseVector& sum) {
  mean_.add(row, factor * precision_root(row), row_);
  for (const std::uint32_t j : row_.places()) {
    if (is_coefficient(j)) sum.add(j, row_[j]);
  }
  row_.clear();
}

}  // namespace thetahat::intervals
