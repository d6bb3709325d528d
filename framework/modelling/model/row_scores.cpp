#include "modelling/model/row_scores.hpp"

#include <algorithm>
#include <utility>

#include "modelling/graph/algebra.hpp"

namespace thetahat::model {

void RowScores::compile() {
  if (units_.penalty) likelihood_[0].summand = likelihood_[0].summand - units_.penalty;
  graph::Differentiator differentiator;
  Nodes results, leaves;
  for (const graph::Summation& term : likelihood_) {
    for (const auto& [leaf, derivative] : differentiator.of(term.summand)) {
      leaves.push_back(leaf);
      results.push_back(broadcast(derivative, per_row));
      results.insert(results.end(), leaf->inputs.begin(), leaf->inputs.end());
    }
  }
  if (units_.weights) results.push_back(units_.weights);
  if (units_.cluster) results.push_back(units_.cluster);
  tape_ = &evaluator_.compile(results);

  std::size_t next = 0;
  for (const Node leaf : leaves) connect(leaf, next);
  if (units_.weights) weights_ = tape_->result(next++);
  if (units_.cluster) cluster_ = tape_->result(next);
  score_.resize(evaluator_.parameters().size());
  is_touched_.resize(score_.size());
}

void RowScores::connect(Node leaf, std::size_t& next) {
  static constexpr double one = 1;
  const double* const derivative = tape_->result(next++);
  if (leaf->kind == graph::Kind::parameter) {
    terms_.push_back({derivative, &one, nullptr, true, {&leaf->index, 1}});
  } else if (leaf->kind == graph::Kind::gather) {
    terms_.push_back({derivative, &one, tape_->result(next++), true, leaf->table});
  } else {
    for (std::size_t j = 0; j < leaf->table.size(); ++j) {
      const bool is_shared = !leaf->inputs[j]->is_vector();
      terms_.push_back(
          {derivative, tape_->result(next++), nullptr, is_shared, {&leaf->table[j], 1}});
    }
  }
}

void RowScores::add_row(std::size_t row, double weight) {
  for (const Term& term : terms_) {
    const double place = term.index != nullptr ? term.index[row] : 0;
    if (term.derivative[row] == 0 || !(place >= 0 && place < std::ssize(term.table))) continue;
    const std::uint32_t parameter = term.table[static_cast<std::size_t>(place)];
    score_[parameter] +=
        weight * term.derivative[row] * term.factor[term.is_factor_shared ? 0 : row];
    if (std::exchange(is_touched_[parameter], 1) == 0) touched_.push_back(parameter);
  }
}

std::size_t RowScores::for_each(std::span<const double> parameters,
                                const std::function<void(const Score&)>& visit) {
  if (tape_ == nullptr) compile();
  std::ranges::copy(parameters, evaluator_.parameters().begin());
  tape_->run();
  order_.clear();
  for (std::uint32_t row = 0; row < evaluator_.data().rows; ++row) {
    if (weights_ == nullptr || weights_[row] != 0) order_.push_back(row);
  }
  const auto place = [this](std::uint32_t row) { return std::pair(cluster_[row], row); };
  if (is_clustered() && !std::ranges::is_sorted(order_, {}, place))
    std::ranges::sort(order_, {}, place);

  std::size_t count = 0;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    const double weight = weights_ != nullptr ? weights_[order_[i]] : 1;
    add_row(order_[i], is_clustered() ? weight : 1);
    if (is_clustered() && i + 1 < order_.size() && cluster_[order_[i + 1]] == cluster_[order_[i]])
      continue;
    visit({touched_, score_.data(), is_clustered() ? 1 : weight});
    for (const std::uint32_t j : touched_) score_[j] = is_touched_[j] = 0;
    touched_.clear();
    ++count;
  }
  return count;
}

std::vector<double> RowScores::outer_product(std::span<const double> parameters) {
  std::vector<double> sum(parameters.size() * parameters.size());
  for_each(parameters,
           [&](const Score& score) { add_outer_product(score, parameters.size(), sum.data()); });
  return sum;
}

void add_outer_product(const RowScores::Score& score, std::size_t size, double* matrix) {
  for (const std::uint32_t i : score.parameters) {
    for (const std::uint32_t j : score.parameters)
      matrix[i * size + j] += score.count * (score.by_parameter[i] * score.by_parameter[j]);
  }
}

}  // namespace thetahat::model
