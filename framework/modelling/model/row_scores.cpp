#include "modelling/model/row_scores.hpp"

#include <algorithm>
#include <utility>

#include "modelling/graph/algebra.hpp"

namespace thetahat::model {

void RowScores::compile() {
  Nodes terms;
  for (const graph::Summation& term : likelihood_) terms.push_back(term.summand);
  if (units_.penalty) terms[0] = terms[0] - units_.penalty;
  const RowGradients& gradients = gradients_.emplace(
      evaluator_, terms, Nodes{units_.weights, units_.cluster, units_.frequencies});
  weights_ = gradients.column(0);
  cluster_ = gradients.column(1);
  frequencies_ = gradients.column(2);
  score_ = SparseVector(evaluator_.parameters().size());
}

void RowScores::load(std::span<const double> parameters) {
  if (!gradients_) compile();
  gradients_.value().compute_at(parameters);
  order_.clear();
  for (std::uint32_t row = 0; row < evaluator_.data().rows; ++row) {
    if (weight(row) != 0) order_.push_back(row);
  }
  const auto place = [this](std::uint32_t row) { return std::pair(cluster_[row], row); };
  if (is_clustered() && !std::ranges::is_sorted(order_, {}, place))
    std::ranges::sort(order_, {}, place);

  unit_count_ = 0;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    if (ends_unit(i)) unit_count_ += is_clustered() ? 1 : copies(order_[i]);
  }
}

bool RowScores::ends_unit(std::size_t place) const {
  return !is_clustered() || place + 1 == order_.size() ||
         cluster_[order_[place + 1]] != cluster_[order_[place]];
}

void RowScores::for_each(const std::function<void(const Unit&)>& visit) {
  std::size_t first = 0;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    add_row(order_[i], weight_in_unit(order_[i]), score_);
    if (!ends_unit(i)) continue;
    visit({rows().subspan(first, i + 1 - first), score_, is_clustered() ? 1 : copies(order_[i])});
    score_.clear();
    first = i + 1;
  }
}

std::vector<double> RowScores::outer_product(std::span<const double> parameters) {
  std::vector<double> sum(parameters.size() * parameters.size());
  load(parameters);
  for_each([&](const Unit& unit) {
    add_outer_product(unit.score, unit.count, parameters.size(), sum.data());
  });
  return sum;
}

void add_outer_product(const SparseVector& v, double count, std::size_t size, double* matrix) {
  for (const std::uint32_t i : v.places()) {
    for (const std::uint32_t j : v.places()) matrix[i * size + j] += count * (v[i] * v[j]);
  }
}

}  // namespace thetahat::model
