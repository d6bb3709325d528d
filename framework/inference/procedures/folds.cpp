#include "inference/procedures/folds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/numerics/hash.hpp"
#include "inference/procedures/count_draws.hpp"

namespace thetahat::procedures {

Refits::Refits(std::vector<fit::ProcedureMaker> makers, const fit::Context& context)
    : original_(context.data),
      frequencies_(std::max<std::size_t>(context.data.capacity, 1)),
      data_(context.data),
      context_(context.on(data_)),
      makers_(std::move(makers)),
      procedures_(makers_.size()) {
  data_.columns.push_back(frequencies_.data());
}

const fit::Fit& Refits::fit(std::size_t which, const Frequencies& frequencies) {
  data_.rows = original_.rows;
  data_.stream = original_.stream;
  std::ranges::copy(frequencies, frequencies_.begin());
  if (!procedures_[which]) procedures_[which] = makers_[which](context_);
  return procedures_[which]->fit();
}

void Folds::load() {
  grouping_.load();
  const auto copy_or_ones = [this](const double* column, std::vector<double>& copy) {
    copy.assign(data_.rows, 1);
    if (column != nullptr) std::copy_n(column, data_.rows, copy.begin());
  };
  copy_or_ones(grouping_.weights(), weights_);
  copy_or_ones(grouping_.frequencies(), frequencies_);
  // Tuning comes before the fit that reports an invalid weight.
  std::ranges::replace_if(
      frequencies_, [](double f) { return !(f > 0 && std::isfinite(f)); }, 0);
  rows_.resize(data_.rows);
  std::iota(rows_.begin(), rows_.end(), 0);
}

void Folds::judge_only(const graph::RowSelection& chosen) {
  rows_.resize(chosen.data().rows);
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i] = chosen.origin(i);
}

double Folds::sample_size() const {
  return std::accumulate(frequencies_.begin(), frequencies_.end(), 0.0);
}

bool Folds::for_each(std::size_t count, const char* purpose, const Visitor& visit) const {
  SamplingUnits units(data_.rows);
  units.begin(data_.rows, frequencies_.data(), grouping_.clusters());
  const numerics::RandomStream stream{
      numerics::hash64(fmt::format("{} {}", purpose, data_.stream.key)), data_.stream.replication};
  if (units.splits_rows() && static_cast<double>(count) < units.count())
    return for_each_split(count, units.count(), stream, visit);

  const std::size_t folds = units.plan_omissions(count, stream);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    const auto [size, multiplicity] = units.omit(fold);
    if (size == 0) continue;
    const Frequencies training(units.frequencies(), units.frequencies() + data_.rows);
    if (!visit_fold(training, multiplicity, visit)) return false;
  }
  return true;
}

/// Each fold draws its units without replacement from those that are in no fold yet: a multivariate
/// hypergeometric draw, as one row's after another.
bool Folds::for_each_split(std::size_t count, double units, numerics::RandomStream stream,
                           const Visitor& visit) const {
  Frequencies unassigned = frequencies_;
  for (std::uint32_t fold = 0; fold < count; ++fold) {
    double draws_left = std::ceil(units / static_cast<double>(count - fold));
    double units_left = std::exchange(units, units - draws_left);
    Frequencies training = frequencies_;
    for (std::uint32_t row = 0; row < data_.rows; ++row) {
      const double drawn = hypergeometric_draw(units_left, unassigned[row], draws_left,
                                               numerics::uniform_at(stream, 0, row, fold));
      units_left -= unassigned[row];
      draws_left -= drawn;
      unassigned[row] -= drawn;
      training[row] -= drawn;
    }
    if (!visit_fold(training, 1, visit)) return false;
  }
  return true;
}

bool Folds::visit_fold(const Frequencies& training, double multiplicity,
                       const Visitor& visit) const {
  std::vector<std::uint32_t> held_out;
  std::vector<double> weights(data_.rows);
  for (const std::uint32_t row : rows_) {
    if (!(training[row] < frequencies_[row])) continue;
    held_out.push_back(row);
    weights[row] =
        multiplicity * (frequencies_[row] - training[row]) * (weights_[row] / frequencies_[row]);
  }
  return visit(training, {data_, held_out, weights.data()});
}

}  // namespace thetahat::procedures
