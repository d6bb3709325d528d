#include "inference/predict/prediction_intervals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <thetahat/linear_algebra.hpp>

namespace thetahat::predict {
namespace {

/// A node of a rule for the standard normal, and its weight.
using Abscissa = std::pair<double, double>;

/// Gauss-Hermite rules (Abramowitz and Stegun 1964, table 25.10), and the reach up to which each
/// gives an end to about a thousandth of an sd.
constexpr std::array<Abscissa, 3> three_points{
    {{-std::numbers::sqrt3, 1.0 / 6}, {0, 2.0 / 3}, {std::numbers::sqrt3, 1.0 / 6}}};
constexpr std::array<Abscissa, 7> seven_points{{{-3.750439717725742, 0.000548268855972217},
                                                {-2.366759410734541, 0.030757123967586496},
                                                {-1.154405394739968, 0.240123178605012714},
                                                {0, 16.0 / 35},
                                                {1.154405394739968, 0.240123178605012714},
                                                {2.366759410734541, 0.030757123967586496},
                                                {3.750439717725742, 0.000548268855972217}}};
constexpr std::array rule_reaches{0.25, 0.7};
/// Beyond those, and where a product of rules would have more.
constexpr std::size_t quasi_random_points = 2048;

posterior::WeightedPoints product_of(std::span<const Abscissa> rule, std::size_t dimension) {
  const double count = std::pow(rule.size(), dimension);
  if (count > quasi_random_points) return posterior::normal_points(dimension, quasi_random_points);
  posterior::WeightedPoints points{dimension};
  for (std::size_t which = 0; which < static_cast<std::size_t>(count); ++which) {
    double weight = 1;
    for (std::size_t k = 0, rest = which; k < dimension; ++k, rest /= rule.size()) {
      points.numbers.push_back(rule[rest % rule.size()].first);
      weight *= rule[rest % rule.size()].second;
    }
    points.weights.push_back(weight);
  }
  return points;
}

}  // namespace

PredictionIntervals::PredictionIntervals(const model::Prediction& prediction,
                                         graph::Evaluator& fitted)
    : prediction_(prediction),
      dimension_(std::ranges::count_if(prediction.operands,
                                       [](Node operand) { return operand->has_parameters(); })),
      batch_(prediction, fitted),
      operands_(batch_.compile(prediction.operands)),
      columns_(prediction.averaged->first_slot, Numbers(RowBatch::most_rows)),
      standard_normals_(data_, dimension_),
      averaged_(*prediction.averaged, standard_normals_),
      rules_{product_of(three_points, dimension_), product_of(seven_points, dimension_),
             posterior::normal_points(dimension_, quasi_random_points)} {
  for (const Node& operand : prediction.operands) {
    if (operand->has_parameters())
      gradients_.emplace_back(batch_.evaluator(), NodeSpan(&operand, 1), NodeSpan());
  }
  for (const Numbers& column : columns_) data_.columns.push_back(column.data());
}

/// As model::Prediction::averaged lays them out. A row without errors gets NaN.
void PredictionIntervals::fill_columns(const NormalApproximation& approximation, double inflation) {
  const std::size_t count = prediction_.operands.size();
  operands_.run();
  for (std::size_t k = 0; k < count; ++k)
    std::copy_n(operands_.result(k), batch_.rows(), columns_[k].begin());
  for (model::RowGradients& each : gradients_) each.compute_at(approximation.error().values);

  model::SparseVector product(approximation.error().values.size());
  std::vector<model::SparseVector> gradients(dimension_, product);
  std::vector<double> root(dimension_ * dimension_);
  for (std::size_t row = 0; row < batch_.rows(); ++row) {
    bool is_known = true;
    for (std::size_t k = 0; k < dimension_; ++k) {
      gradients[k].clear();
      gradients_[k].add(row, inflation, gradients[k]);
      approximation.multiply(gradients[k], product);
      for (std::size_t l = 0; l <= k; ++l)
        is_known &= std::isfinite(root[l * dimension_ + k] = inner_product(gradients[l], product));
    }
    sdk::take_root(root.data(), dimension_);
    for (std::size_t k = 0, slot = count; k < dimension_; ++k) {
      for (std::size_t l = 0; l <= k; ++l)
        columns_[slot++][row] = is_known ? root[l * dimension_ + k] : not_a_number;
    }
  }
}

Numbers PredictionIntervals::reaches(double tail) {
  const std::size_t rows = averaged_.rows();
  graph::Tape& quantile = averaged_.tape_of(prediction_.averaged->quantile);
  std::array<Numbers, 2> ends, moves;
  for (std::size_t side = 0; side < 2; ++side) {
    averaged_.set(model::Prediction::Extra::at, Numbers(rows, side == 0 ? tail : 1 - tail).data());
    const auto quantiles_at = [&](const Numbers& normals) {
      averaged_.set_parameters(normals);
      quantile.run();
      return Numbers(quantile.result(0), quantile.result(0) + rows);
    };
    ends[side] = quantiles_at(Numbers(dimension_));
    moves[side].resize(rows);
    for (std::size_t k = 0; k < dimension_; ++k) {
      Numbers normals(dimension_);
      normals[k] = 1;
      const Numbers moved = quantiles_at(normals);
      for (std::size_t i = 0; i < rows; ++i)
        moves[side][i] = std::hypot(moves[side][i], moved[i] - ends[side][i]);
    }
  }
  const double sds = -2 * numerics::normal_quantile(tail);
  Numbers reaches(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const double width = ends[1][i] - ends[0][i] + (prediction_.is_count ? 1 : 0);
    reaches[i] = std::max(moves[0][i], moves[1][i]) * sds / width;
  }
  return reaches;
}

std::array<Numbers, 2> PredictionIntervals::of(const NormalApproximation& approximation,
                                               const graph::DataSet& data,
                                               std::span<const std::uint32_t> rows, double level) {
  const double tail = (1 - level) / 2;
  const FitError& error = approximation.error();
  batch_.begin(error.values);
  batch_.load(data, rows);
  // With degrees of freedom, the normal is widened until its interval is that of t.
  fill_columns(approximation, numerics::student_t_quantile(error.degrees_of_freedom, tail) /
                                  numerics::normal_quantile(tail));

  std::vector<std::uint32_t> all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  averaged_.load(data_, all);
  const Numbers reach = reaches(tail);
  std::vector<std::vector<std::uint32_t>> by_rule(rules_.size());
  for (const std::uint32_t i : all) {
    if (!std::isnan(reach[i]))
      by_rule[std::ranges::lower_bound(rule_reaches, reach[i]) - rule_reaches.begin()].push_back(i);
  }

  std::array ends{Numbers(rows.size(), not_a_number), Numbers(rows.size(), not_a_number)};
  for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
    const std::vector<std::uint32_t>& chosen = by_rule[rule];
    if (chosen.empty()) continue;
    averaged_.load(data_, chosen);
    PosteriorPredictive mixture(averaged_, rules_[rule]);
    for (std::size_t side = 0; side < 2; ++side) {
      const Numbers found =
          mixture.quantiles(Numbers(chosen.size(), side == 0 ? tail : 1 - tail).data());
      for (std::size_t i = 0; i < chosen.size(); ++i) ends[side][chosen[i]] = found[i];
    }
  }
  return ends;
}

}  // namespace thetahat::predict
