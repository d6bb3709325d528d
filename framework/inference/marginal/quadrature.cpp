#include "inference/marginal/quadrature.hpp"

#include <algorithm>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/matrix.hpp"
#include "inference/marginal/small_matrices.hpp"

namespace thetahat::marginal {
namespace {

/// The roots of a Hermite polynomial are the eigenvalues of its recurrence (Golub and Welsch 1969).
std::vector<double> hermite_nodes(std::size_t points) {
  std::vector<double> recurrence(points * points);
  for (std::size_t k = 1; k < points; ++k)
    recurrence[k * points + k - 1] = recurrence[(k - 1) * points + k] =
        std::sqrt(static_cast<double>(k));
  std::vector<double> nodes = numerics::symmetric_spectrum(recurrence.data(), points).values;
  for (std::size_t k = 0; 2 * k < points; ++k)
    nodes[k] = -(nodes[points - 1 - k] = (nodes[points - 1 - k] - nodes[k]) / 2);
  return nodes;
}

/// A weight is 1 over the sum of the squares of the orthonormal polynomials below the rule's own.
double log_hermite_weight(double node, std::size_t points) {
  double before = 0, value = 1, squares = 1;
  for (std::size_t k = 1; k < points; ++k) {
    const auto order = static_cast<double>(k);
    before =
        std::exchange(value, (node * value - std::sqrt(order - 1) * before) / std::sqrt(order));
    squares += value * value;
  }
  return node * node / 2 - std::log(squares);
}

}  // namespace

HermiteRule::HermiteRule(std::size_t points, std::size_t dimensions) {
  const std::vector<double> line = hermite_nodes(points);
  std::size_t count = 1;
  for (std::size_t d = 0; d < dimensions; ++d) count *= points;
  for (std::size_t k = 0; k < count; ++k) {
    double& log_weight = log_weights.emplace_back(0);
    for (std::size_t d = 0, rest = k; d < dimensions; ++d, rest /= points)
      log_weight += log_hermite_weight(nodes.emplace_back(line[rest % points]), points);
  }
}

void Quadrature::move_to_node(std::size_t node) {
  moved_.resize(modes_.size());
  for (std::size_t i = 0; i < modes_.size(); ++i)
    moved_[i] = modes_[i] + sdk::dot(&roots_[i * width_], &rule_->nodes[node * width_], width_);
}

void Quadrature::evaluate(const HermiteRule& rule) {
  rule_ = &rule;
  width_ = density_->layout().width();
  const std::size_t groups = density_->layout().levels().group_count();
  const std::size_t nodes = rule.log_weights.size();
  values_.assign(groups, -infinity);
  if (width_ == 0) density_->evaluate(modes_, 0);
  if (width_ > 0 && density_->find_modes(modes_) == -infinity) return;
  for (std::size_t g = 0; g < groups; ++g) values_[g] = density_->of_group(g, modes_);
  if (width_ == 0) return;
  density_->system().invert(nullptr, false);
  const double* const blocks = density_->system().level_block(0, 0);
  covariances_.assign(blocks, blocks + groups * width_ * width_);
  roots_ = covariances_;
  std::vector<double>& integrals = direction_;  // over the density at the mode
  integrals.assign(groups, nodes == 1 ? 1 : 0);
  slopes_.resize(groups);
  for (std::size_t g = 0; g < groups; ++g)
    slopes_[g] = take_cholesky(width_, &roots_[g * width_ * width_]);

  shares_.resize(nodes == 1 ? 0 : nodes * groups);
  for (std::size_t k = 0; k < nodes && nodes > 1; ++k) {
    move_to_node(k);
    density_->evaluate(moved_, 0);
    for (std::size_t g = 0; g < groups; ++g)
      integrals[g] += shares_[k * groups + g] =
          std::exp(density_->of_group(g, moved_) - values_[g] + rule.log_weights[k]);
  }
  for (std::size_t i = 0; i < shares_.size(); ++i) shares_[i] /= integrals[i % groups];
  for (std::size_t g = 0; g < groups; ++g)
    values_[g] += std::log(integrals[g] * std::sqrt(slopes_[g]));
}

/// With h the log density, L a group's scale and x the node, it sums share * dh/dz, and
/// share * L' dh/dz x'.
void Quadrature::add_node(std::size_t node, const std::vector<double>& weights, double* gradient) {
  const std::size_t groups = weights.size();
  move_to_node(node);
  density_->evaluate(moved_, 1);
  density_->copy_gradient(moved_, slopes_);
  direction_.resize(groups);
  for (std::size_t g = 0; g < groups; ++g) {
    const double share = direction_[g] = weights[g] * shares_[node * groups + g];
    for (std::size_t a = 0; a < width_ && share > 0; ++a) {
      by_mode_[g * width_ + a] += share * slopes_[g * width_ + a];
      double scaled = 0;
      for (std::size_t b = a; b < width_; ++b)
        scaled += roots_[(g * width_ + b) * width_ + a] * slopes_[g * width_ + b];
      for (std::size_t b = 0; b <= a; ++b)
        by_scale_[(g * width_ + a) * width_ + b] +=
            share * scaled * rule_->nodes[node * width_ + b];
    }
  }
  spread_over_groups(density_->layout().levels(), direction_.data(), 1, density_->weights());
  density_->add_gradient(nullptr, gradient);
}

/// A change dH of the curvature changes a group's value by -trace(L B L' dH) / 2, where B is the
/// symmetric matrix with the lower triangle of I + the second of those sums.
void Quadrature::add_gradient(const std::vector<double>& weights, double* gradient) {
  if (values_[0] == -infinity && modes_.empty() && width_ > 0) return;
  const Levels& levels = density_->layout().levels();
  const std::size_t entries = width_ * width_;
  by_mode_.assign(modes_.size(), 0.0);
  by_scale_.assign(weights.size() * entries, 0.0);
  for (std::size_t k = 0; k < rule_->log_weights.size() && !shares_.empty(); ++k)
    add_node(k, weights, gradient);
  if (shares_.empty()) spread_over_groups(levels, weights.data(), 1, density_->weights());
  if (!shares_.empty()) std::fill_n(density_->weights(), levels.rows().size(), 0.0);

  small_.resize(entries);
  for (std::size_t g = 0; g < weights.size() && width_ > 0; ++g) {
    double* const b = &by_scale_[g * entries];
    for (std::size_t i = 0; i < width_; ++i) {
      b[i * width_ + i] += weights[g];
      for (std::size_t j = 0; j < i; ++j) b[j * width_ + i] = b[i * width_ + j];
    }
    take_congruence<true>(width_, &roots_[g * entries], b, small_.data(), b);
  }
  for (std::size_t k = 0; k < width_; ++k) {
    for (std::size_t l = 0; l <= k; ++l)
      spread_over_groups(levels, &by_scale_[k * width_ + l], entries, density_->covariance(k, l));
  }
  density_->variables().set(density_->layout(), modes_.data());
  density_->add_third_derivatives(by_mode_);
  direction_.resize(modes_.size());
  for (std::size_t i = 0; i < modes_.size(); ++i)
    direction_[i] = sdk::dot(&covariances_[i * width_], &by_mode_[i - i % width_], width_);
  density_->add_gradient(&direction_, gradient);
}

}  // namespace thetahat::marginal
