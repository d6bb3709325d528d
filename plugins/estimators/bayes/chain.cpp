#include "chain.hpp"

#include <algorithm>
#include <thetahat/linear_algebra.hpp>

namespace thetahat::bayes {
namespace {

constexpr double divergent_rise = 1000;

double kinetic_energy(const Numbers& momentum) {
  return sdk::dot(momentum.data(), momentum.data(), momentum.size()) / 2;
}

}  // namespace

Chain::Chain(sdk::Model model, const Numbers& start, Metric metric, std::size_t max_depth,
             sdk::RandomStream random)
    : model_(model), random_(random), here_{start, start, start}, spares_(max_depth + 1) {
  here_.log_density = model.log_posterior(start.data(), here_.gradient.data());
  set_metric(std::move(metric));
}

void Chain::set_metric(Metric metric) {
  metric_ = std::move(metric);
  metric_.apply_transpose(here_.gradient, here_.force);
}

void Chain::draw_momentum(End& end) {
  end.point = here_;
  end.momentum.resize(here_.position.size());
  for (double& part : end.momentum) part = random_.normal();
  start_energy_ = kinetic_energy(end.momentum) - here_.log_density;
}

double Chain::leapfrog(End& end, double step) {
  auto& [point, momentum] = end;
  const std::size_t n = momentum.size();
  for (std::size_t j = 0; j < n; ++j) momentum[j] += step / 2 * point.force[j];
  metric_.apply(momentum, velocity_);
  for (std::size_t j = 0; j < n; ++j) point.position[j] += step * velocity_[j];
  point.log_density = model_.log_posterior(point.position.data(), point.gradient.data());
  metric_.apply_transpose(point.gradient, point.force);
  for (std::size_t j = 0; j < n; ++j) momentum[j] += step / 2 * point.force[j];
  const double fall = start_energy_ - (kinetic_energy(momentum) - point.log_density);
  return std::isnan(fall) ? -infinity : fall;
}

double Chain::acceptance_of(double step) {
  draw_momentum(ends_[0]);
  return std::exp(std::min(leapfrog(ends_[0], step), 0.0));
}

bool Chain::grow(Tree& tree, std::size_t depth, End& end, double step) {
  if (depth > 0) {
    Tree& next = spares_[depth - 1];
    return grow(tree, depth - 1, end, step) && grow(next, depth - 1, end, step) &&
           join(tree, next, false);
  }
  tree.log_weight = leapfrog(end, step);
  ++steps_;
  acceptance_sum_ += tree.log_weight < 0 ? std::exp(tree.log_weight) : 1;
  has_diverged_ = tree.log_weight < -divergent_rise;
  tree.chosen = end.point;
  tree.first = tree.last = tree.total = end.momentum;
  return !has_diverged_;
}

/// Appends `next` to `tree`. False if the joined trajectory makes a U-turn, or either part does
/// with the nearest point of the other.
bool Chain::join(Tree& tree, Tree& next, bool favours_next) {
  const double gap = next.log_weight - tree.log_weight;
  const double lesser = std::exp(-std::abs(gap));
  const double chance = (gap > 0 ? 1 : lesser) / (favours_next ? 1 : 1 + lesser);
  if (random_.uniform() < chance) std::swap(tree.chosen, next.chosen);
  tree.log_weight = std::max(tree.log_weight, next.log_weight) + std::log1p(lesser);

  std::array<double, 6> leans{};
  for (std::size_t j = 0; j < tree.total.size(); ++j) {
    const double early = tree.total[j] + next.first[j];
    const double late = tree.last[j] + next.total[j];
    tree.total[j] += next.total[j];
    leans[0] += tree.total[j] * tree.first[j];
    leans[1] += tree.total[j] * next.last[j];
    leans[2] += early * tree.first[j];
    leans[3] += early * next.first[j];
    leans[4] += late * tree.last[j];
    leans[5] += late * next.last[j];
  }
  std::swap(tree.last, next.last);
  return std::ranges::all_of(leans, [](double lean) { return lean > 0; });
}

Chain::Move Chain::advance(double step) {
  draw_momentum(ends_[0]);
  ends_[1] = ends_[0];
  whole_.chosen = here_;
  whole_.first = whole_.last = whole_.total = ends_[0].momentum;
  whole_.log_weight = acceptance_sum_ = 0;
  steps_ = 0;

  bool faces_forward = true;
  for (std::size_t depth = 0; depth + 1 < spares_.size(); ++depth) {
    const bool goes_forward = random_.uniform() < 0.5;
    if (std::exchange(faces_forward, goes_forward) != goes_forward)
      std::swap(whole_.first, whole_.last);
    Tree& next = spares_.back();
    if (!grow(next, depth, ends_[goes_forward ? 1 : 0], goes_forward ? step : -step) ||
        !join(whole_, next, true)) {
      break;
    }
  }
  std::swap(here_, whole_.chosen);
  return {acceptance_sum_ / static_cast<double>(steps_), has_diverged_};
}

}  // namespace thetahat::bayes
