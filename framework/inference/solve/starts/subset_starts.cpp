#include "inference/solve/starts/subset_starts.hpp"

#include <algorithm>

namespace thetahat::solve {
namespace {

/// The subsets come from a pool of this many rows, or of so many for each parameter.
constexpr std::size_t least_pool = 96, pool_per_parameter = 8;
constexpr std::size_t elemental_candidates = 16;
constexpr int trimmed_trials = 10, concentration_steps = 1;
/// In medians of the absolute residuals: 2.5 standard deviations of a normal.
constexpr double near_fit = 3.7;
/// A column with less of its squared length left by the earlier ones adds no leverage.
constexpr double dependent_column = 1e-12;

}  // namespace

std::size_t SubsetStarts::fewest_rounds(double rows) const {
  return rows >= ample_rows * static_cast<double>(part_.parameters().size()) ? 2 : 8;
}

std::size_t SubsetStarts::begin_round(std::size_t round, const Progress& progress) {
  const std::vector<std::uint32_t>& rows = part_.usable_rows();
  if (rows.size() <= part_.parameters().size() || !part_.linearise(progress.best)) return 0;
  uniforms_.begin_round(round);
  pool_.resize(
      std::min(rows.size(), std::max(least_pool, pool_per_parameter * part_.parameters().size())));
  for (std::size_t k = 0; k < pool_.size(); ++k) {
    const std::size_t first = k * rows.size() / pool_.size();
    const std::size_t length = (k + 1) * rows.size() / pool_.size() - first;
    pool_[k] = rows[first + (length > 1 ? uniforms_.below(length) : 0)];
  }
  sizes_.resize(pool_.size());
  subset_ = round == 0 ? Subset::central : round % 3 == 1 ? Subset::trimmed : Subset::elemental;
  return subset_ == Subset::elemental ? elemental_candidates : 1;
}

bool SubsetStarts::propose(std::size_t /*candidate*/, const Progress& progress, Start& start) {
  switch (subset_) {
    case Subset::central: fit_central_rows(); break;
    case Subset::trimmed: fit_least_trimmed(); break;
    case Subset::elemental: fit_elemental(); break;
  }
  start.parameters.assign(progress.best.begin(), progress.best.end());
  start.kept_at_first = part_.parameters();
  return part_.copy_fit_to(start.parameters);
}

double SubsetStarts::choose_least(std::size_t count) {
  for (double& size : sizes_) size = std::isnan(size) ? infinity : size;
  sorted_ = sizes_;
  const auto last = sorted_.begin() + static_cast<std::ptrdiff_t>(count) - 1;
  std::ranges::nth_element(sorted_, last);
  chosen_.clear();
  for (std::size_t k = 0; k < pool_.size(); ++k) {
    if (sizes_[k] <= *last) chosen_.push_back(pool_[k]);
  }
  return *last;
}

double SubsetStarts::choose_best_half() {
  for (std::size_t k = 0; k < pool_.size(); ++k) sizes_[k] = std::abs(part_.residual(pool_[k]));
  return choose_least(half());
}

/// A row's leverage is its sum of squares in an orthonormal basis of the design's columns.
void SubsetStarts::fit_central_rows() {
  const std::size_t n = pool_.size();
  basis_.resize(n * part_.parameters().size());
  std::ranges::fill(sizes_, 0.0);
  double* column = basis_.data();
  for (std::size_t j = 0; j < part_.parameters().size(); ++j) {
    for (std::size_t k = 0; k < n; ++k) column[k] = part_.design(pool_[k], j);
    const double square = sdk::dot(column, column, n);
    for (const double* earlier = basis_.data(); earlier != column; earlier += n) {
      const double overlap = sdk::dot(earlier, column, n);
      for (std::size_t k = 0; k < n; ++k) column[k] -= overlap * earlier[k];
    }
    const double left = sdk::dot(column, column, n);
    if (!(left > dependent_column * square)) continue;
    const double shrink = 1 / std::sqrt(left);
    for (std::size_t k = 0; k < n; ++k) {
      column[k] *= shrink;
      sizes_[k] += column[k] * column[k];
    }
    column += n;
  }
  choose_least(half());
  part_.fit(chosen_);
  fit_rows_near_fit();
}

void SubsetStarts::fit_least_trimmed() {
  double least = infinity;
  best_half_ = pool_;
  for (int trial = 0; trial < trimmed_trials; ++trial) {
    fit_elemental();
    const double median = choose_best_half();
    if (!(median < least)) continue;
    least = median;
    best_half_ = chosen_;
  }
  part_.fit(best_half_);
  for (int step = 0; step < concentration_steps; ++step) {
    choose_best_half();
    part_.fit(chosen_);
  }
  fit_rows_near_fit();
}

void SubsetStarts::fit_elemental() {
  chosen_ = pool_;
  const std::size_t count = part_.parameters().size();
  for (std::size_t k = 0; k < count; ++k)
    std::swap(chosen_[k], chosen_[k + uniforms_.below(chosen_.size() - k)]);
  part_.fit(std::span(chosen_).first(count));
}

void SubsetStarts::fit_rows_near_fit() {
  const double limit = near_fit * choose_best_half();
  chosen_.clear();
  for (std::size_t k = 0; k < pool_.size(); ++k) {
    if (sizes_[k] <= limit) chosen_.push_back(pool_[k]);
  }
  part_.fit(chosen_);
}

}  // namespace thetahat::solve
