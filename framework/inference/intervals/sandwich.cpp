#include "inference/intervals/sandwich.hpp"

#include <algorithm>
#include <thetahat/qr.hpp>
#include <utility>

#include "base/numerics/matrix.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::intervals {
namespace {

/// out = a b, where a 0 in `a` masks anything: a parameter on an edge may have an infinite score.
void multiply_masked(std::span<const double> a, std::span<const double> b, std::size_t size,
                     std::span<double> out) {
  std::ranges::fill(out, 0.0);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < size; ++k) {
      if (a[i * size + k] == 0) continue;
      for (std::size_t j = 0; j < size; ++j) out[i * size + j] += a[i * size + k] * b[k * size + j];
    }
  }
}

}  // namespace

Sandwich::Sandwich(graph::Evaluator& evaluator, const std::vector<graph::Summation>& likelihood,
                   Node weights, Node cluster)
    : evaluator_(evaluator),
      score_(evaluator.parameters().size()),
      meat_(score_.size() * score_.size()),
      half_(meat_.size()),
      is_touched_(score_.size()) {
  graph::Differentiator differentiator;
  Nodes results, leaves;
  for (const graph::Summation& term : likelihood) {
    for (const auto& [leaf, slope] : differentiator.of(term.summand)) {
      leaves.push_back(leaf);
      results.push_back(broadcast(slope, per_row));
      results.insert(results.end(), leaf->inputs.begin(), leaf->inputs.end());
    }
  }
  if (weights) results.push_back(weights);
  if (cluster) results.push_back(cluster);
  tape_ = &evaluator.compile(results);

  std::size_t next = 0;
  for (const Node leaf : leaves) connect(leaf, next);
  if (weights) weights_ = tape_->result(next++);
  if (cluster) cluster_ = tape_->result(next);
}

void Sandwich::connect(Node leaf, std::size_t& next) {
  static constexpr double one = 1;
  const double* const slope = tape_->result(next++);
  if (leaf->kind == graph::Kind::parameter) {
    terms_.push_back({slope, &one, nullptr, true, {&leaf->index, 1}});
  } else if (leaf->kind == graph::Kind::gather) {
    terms_.push_back({slope, &one, tape_->result(next++), true, leaf->table});
  } else {
    for (std::size_t j = 0; j < leaf->table.size(); ++j) {
      terms_.push_back({slope,
                        tape_->result(next++),
                        nullptr,
                        !leaf->inputs[j]->is_vector(),
                        {&leaf->table[j], 1}});
    }
  }
}

void Sandwich::add_row(std::size_t row, double weight) {
  for (const Term& term : terms_) {
    const double place = term.index != nullptr ? term.index[row] : 0;
    if (term.slope[row] == 0 || !(place >= 0 && place < std::ssize(term.table))) continue;
    const std::uint32_t parameter = term.table[static_cast<std::size_t>(place)];
    score_[parameter] += weight * term.slope[row] * term.factor[term.is_factor_shared ? 0 : row];
    if (std::exchange(is_touched_[parameter], 1) == 0) touched_.push_back(parameter);
  }
}

/// Moves the score so far into the meat.
void Sandwich::add_square(double weight) {
  if (root_.empty()) {
    for (const std::uint32_t i : touched_) {
      for (const std::uint32_t j : touched_)
        meat_[i * score_.size() + j] += weight * (score_[i] * score_[j]);
    }
  } else {
    add_whitened_square(weight);
  }
  for (const std::uint32_t i : touched_) score_[i] = is_touched_[i] = 0;
  touched_.clear();
}

/// The meat of the scores B s is near the identity, however collinear the parameters are.
void Sandwich::add_whitened_square(double weight) {
  const std::size_t rank = root_.size() / score_.size();
  for (std::size_t k = 0; k < rank; ++k) {
    half_[k] = 0;
    for (const std::uint32_t i : touched_) {
      const double entry = root_[k * score_.size() + i];
      if (entry != 0) half_[k] += entry * score_[i];
    }
  }
  for (std::size_t k = 0; k < rank; ++k) {
    for (std::size_t l = 0; l < rank; ++l) meat_[k * rank + l] += weight * (half_[k] * half_[l]);
  }
}

/// With C'C for that meat, the sandwich is (C B)'(C B).
void Sandwich::replace_root(std::vector<double>& root) {
  const std::size_t size = score_.size();
  const std::size_t rank = root.size() / size;
  sdk::take_root(meat_.data(), rank);
  for (std::size_t k = 0; k < rank; ++k) {
    for (std::size_t j = 0; j < size; ++j) {
      double entry = 0;
      for (std::size_t l = k; l < rank; ++l) entry += meat_[k * rank + l] * root[l * size + j];
      root[k * size + j] = entry;
    }
  }
}

std::size_t Sandwich::add_clusters() {
  order_.clear();
  for (std::uint32_t row = 0; row < evaluator_.data().rows; ++row) {
    if (weights_ == nullptr || weights_[row] != 0) order_.push_back(row);
  }
  const auto place = [this](std::uint32_t row) { return std::pair(cluster_[row], row); };
  if (!std::ranges::is_sorted(order_, {}, place)) std::ranges::sort(order_, {}, place);

  std::size_t clusters = 0;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    add_row(order_[i], weights_ != nullptr ? weights_[order_[i]] : 1);
    if (i + 1 < order_.size() && cluster_[order_[i + 1]] == cluster_[order_[i]]) continue;
    add_square(1);
    ++clusters;
  }
  return clusters;
}

bool Sandwich::fill_meat() {
  tape_->run();
  std::ranges::fill(meat_, 0.0);
  if (cluster_ != nullptr && add_clusters() < 2) return false;
  for (std::size_t row = 0; cluster_ == nullptr && row < evaluator_.data().rows; ++row) {
    const double weight = weights_ != nullptr ? weights_[row] : 1;
    if (weight == 0) continue;
    add_row(row, 1);
    add_square(weight);
  }
  return true;
}

const std::vector<double>& Sandwich::meat() {
  root_ = {};
  fill_meat();
  return meat_;
}

bool Sandwich::replace(std::span<double> covariance, std::vector<double>& root) {
  root_ = root;
  if (!fill_meat()) return false;
  const std::size_t size = score_.size();
  if (!root.empty()) {
    replace_root(root);
    numerics::cross_product(root, size, covariance.data());
    return true;
  }
  // Both are symmetric, so V M V = V (V M)'.
  multiply_masked(covariance, meat_, size, half_);
  for (std::size_t i = 0; i < half_.size(); ++i) meat_[i] = half_[i % size * size + i / size];
  multiply_masked(covariance, meat_, size, half_);
  std::ranges::copy(half_, covariance.begin());
  return true;
}

}  // namespace thetahat::intervals
