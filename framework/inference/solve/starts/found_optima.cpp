#include "inference/solve/starts/found_optima.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

bool is_same_height(double a, double b) {
  return a == b ||
         std::abs(a - b) <= tolerance::starts::same_optimum +
                                tolerance::same_height(std::min(std::abs(a), std::abs(b)));
}

bool is_unbounded(Reason reason) {
  return reason == Reason::unbounded || reason == Reason::unbounded_at_support ||
         reason == Reason::unbounded_at_exact_fit || reason == Reason::infinite_objective ||
         reason == Reason::component_collapsed;
}

/// A failure that has found its cause says more than one that stopped short a little lower.
double rank_of_failure(const Found& failure) {
  const bool has_cause = Termination{failure.reason}.status() != Status::not_converged;
  return failure.height + (has_cause ? 0 : tolerance::starts::diagnosis_margin);
}

}  // namespace

void FoundOptima::clear() {
  found_.clear();
  heights_.clear();
  best_ = SIZE_MAX;
  improvements_ = hits_ = 0;
}

void FoundOptima::count(double height) {
  const auto is_it = [&](double known) {
    return std::abs(known - height) <= tolerance::starts::failure_margin;
  };
  if (std::isfinite(height) && std::ranges::none_of(heights_, is_it)) heights_.push_back(height);
}

bool FoundOptima::needs_check(double height, std::span<const double> parameters) {
  const Found* const best = best_optimum();
  if (best != nullptr && !(height < best->height + tolerance::starts::worth_checking)) {
    count(height);
    return false;
  }
  std::size_t failures = 0;
  for (const Found& found : found_) {
    if (!is_same_height(height, found.end_height) && !is_same_height(height, found.height))
      continue;
    // A check takes its units from the start, and so may fail for that alone.
    if (!found.is_optimum() && ++failures < tolerance::starts::failed_checks) continue;
    if (found.reason == Reason::interior_optimum && !are_copies(parameters, found.parameters))
      continue;
    if (&found == best) ++hits_;
    return false;
  }
  return true;
}

void FoundOptima::add(Found found) {
  count(found.height);
  if (found.is_optimum()) {
    const Found* const best = best_optimum();
    const bool is_tie = best != nullptr && is_same_height(found.height, best->height);
    const bool is_lower = !is_tie && (best == nullptr || found.height < best->height);
    if (is_lower) ++improvements_;
    hits_ = is_lower ? 1 : hits_ + (is_tie ? 1 : 0);
    if (is_lower || (is_tie && found.wins_ties)) best_ = found_.size();
  }
  found_.push_back(std::move(found));
}

const Found& FoundOptima::chosen() const {
  const Found* const best = best_optimum();
  const Found* failure = nullptr;
  for (const Found& found : found_) {
    if (found.is_optimum()) continue;
    if (best != nullptr &&
        (!(found.height < best->height - tolerance::starts::failure_margin) || is_spike(found)))
      continue;
    if (failure == nullptr ||
        rank_of_failure(found) < rank_of_failure(*failure) - tolerance::starts::failure_margin)
      failure = &found;
  }
  return failure != nullptr ? *failure : best != nullptr ? *best : first();
}

/// On a spike the likelihood grows on a few rows. If it does so on most, the model fits exactly,
/// and a poorer optimum would be no answer.
bool FoundOptima::is_spike(const Found& failure) const {
  const std::vector<double> at_best = row_values_(best_optimum()->parameters);
  if (at_best.empty()) return is_unbounded(failure.reason);
  const std::vector<double> values = row_values_(failure.parameters);
  const double peak = std::ranges::max(at_best) + tolerance::starts::spike;
  const auto above =
      static_cast<std::size_t>(std::ranges::count_if(values, [&](double x) { return x > peak; }));
  return 3 * above < 2 * values.size() && (above > 0 || is_unbounded(failure.reason));
}

bool FoundOptima::are_copies(std::span<const double> first, std::span<const double> second) const {
  const std::vector<double> a = row_values_(first);
  const std::vector<double> b = row_values_(second);
  return std::ranges::equal(
      a, b, [](double x, double y) { return !(std::abs(x - y) > tolerance::starts::same_row); });
}

std::vector<const Found*> FoundOptima::others() const {
  const Found& best = *best_optimum();
  std::vector<const Found*> others;
  for (const Found& found : found_) {
    if (&found == &best || !found.is_optimum() || found.is_beside_best) continue;
    // Searches that end on one edge stop at different distances from it.
    const bool is_same = found.height - best.height <= tolerance::starts::failure_margin &&
                         (found.reason != Reason::interior_optimum || found.reason != best.reason ||
                          are_copies(found.parameters, best.parameters));
    if (!is_same) others.push_back(&found);
  }
  return others;
}

const Found* FoundOptima::rival() const {
  const std::vector<const Found*> all = others();
  const auto closest = std::ranges::min_element(all, {}, &Found::height);
  const bool is_close = closest != all.end() &&
                        (*closest)->height - best_optimum()->height <= tolerance::starts::rival;
  return is_close ? *closest : nullptr;
}

}  // namespace thetahat::solve
