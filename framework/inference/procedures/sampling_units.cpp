#include "inference/procedures/sampling_units.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "inference/procedures/count_draws.hpp"

namespace thetahat::procedures {

Grouping::Grouping(const fit::Context& context, const SamplingDesign& design)
    : evaluator_(context.data, 0) {
  const auto or_zero = [&](Node column) { return column ? column : context.graph.constant(0); };
  tape_ = &evaluator_.compile(
      Nodes{or_zero(design.weights), or_zero(design.frequencies), or_zero(design.cluster)});
  weights_ = design.weights ? tape_->result(0) : nullptr;
  frequencies_ = design.frequencies ? tape_->result(1) : nullptr;
  clusters_ = design.cluster ? tape_->result(2) : nullptr;
}

void Grouping::load() {
  evaluator_.data_changed();
  tape_->run();
}

void SamplingUnits::begin(std::size_t rows, const double* frequencies, const double* cluster) {
  rows_ = rows;
  given_ = frequencies;
  splits_rows_ = cluster == nullptr && frequencies != nullptr &&
                 std::any_of(frequencies, frequencies + rows, [](double f) { return f > 1; });
  if (splits_rows_) {
    unit_count_ = std::accumulate(frequencies, frequencies + rows, 0.0);
    return;
  }
  unit_of_row_.assign(rows, 0);
  std::map<double, std::uint32_t> clusters;
  std::uint32_t single_rows = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (given(row) == 0) continue;
    unit_of_row_[row] = cluster != nullptr
                            ? clusters.emplace(cluster[row], clusters.size()).first->second
                            : single_rows++;
  }
  counts_.resize(clusters.size() + single_rows);
  unit_count_ = static_cast<double>(counts_.size());
}

void SamplingUnits::draw(numerics::RandomStream stream) {
  numerics::random_kernels().fill_uniform(stream, 0, 0, uniforms_.data(), rows_);
  if (splits_rows_) {
    // A multinomial draw, as each row's binomial fraction of what is left.
    double draws_left = unit_count_;
    double units_left = unit_count_;
    for (std::size_t row = 0; row < rows_; ++row) {
      const double fraction =
          given_[row] == 0 ? 0 : given_[row] / std::max(units_left, given_[row]);
      frequencies_[row] = binomial_draw(draws_left, fraction, uniforms_[row]);
      draws_left -= frequencies_[row];
      units_left -= given_[row];
    }
    return;
  }
  std::ranges::fill(counts_, 0);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    ++counts_[std::min<std::size_t>(uniforms_[i] * unit_count_, counts_.size() - 1)];
  }
  for (std::size_t row = 0; row < rows_; ++row)
    frequencies_[row] = given(row) * counts_[unit_of_row_[row]];
}

std::size_t SamplingUnits::plan_omissions(std::size_t most, numerics::RandomStream stream) {
  if (splits_rows_) return rows_;
  group_of_unit_.resize(counts_.size());
  numerics::random_kernels().fill_uniform(stream, 1, 0, uniforms_.data(), counts_.size());
  for (std::size_t unit = 0; unit < counts_.size(); ++unit) {
    // Fisher and Yates's shuffle, of equal groups.
    group_of_unit_[unit] = unit % most;
    std::swap(group_of_unit_[unit],
              group_of_unit_[std::min<std::size_t>(uniforms_[unit] * (unit + 1), unit)]);
  }
  return std::min(most, counts_.size());
}

SamplingUnits::Omission SamplingUnits::omit(std::size_t which) {
  if (splits_rows_) {
    const double size = std::min(given_[which], 1.0);
    std::copy_n(given_, rows_, frequencies_.begin());
    frequencies_[which] -= size;
    return {size, given_[which]};
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    frequencies_[row] = group_of_unit_[unit_of_row_[row]] == which ? 0 : given(row);
  }
  return {1, 1};
}

}  // namespace thetahat::procedures
