#include "inference/procedures/sampling_units.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/numerics/special.hpp"

namespace thetahat::procedures {

namespace {

/// Probabilities under this cannot change a uniform.
constexpr double least_probability = 1e-18;

/// The binomial draw that the uniform u stands for. It spends u on the probabilities from the mode
/// outwards, which takes about one sd of steps.
double binomial_draw(double trials, double p, double u) {
  if (trials == 0 || p <= 0 || p >= 1) return p >= 1 ? trials : 0;
  const double mode = std::min(std::floor((trials + 1) * p), trials);
  const double odds = p / (1 - p);
  double below = std::exp(numerics::log_gamma(trials + 1) - numerics::log_gamma(mode + 1) -
                          numerics::log_gamma(trials - mode + 1) + mode * std::log(p) +
                          (trials - mode) * std::log1p(-p));
  double above = below;
  double low = mode;
  double high = mode;
  if ((u -= below) <= 0) return mode;
  while (below + above > least_probability) {
    above *= odds * (trials - high) / (high + 1);
    high = std::min(high + 1, trials);
    if ((u -= above) <= 0) return high;
    below *= low / (odds * (trials - low + 1));
    low = std::max(low - 1, 0.0);
    if ((u -= below) <= 0) return low;
  }
  return mode;
}

}  // namespace

Grouping::Grouping(const fit::Context& context, Node weights, Node cluster)
    : evaluator_(context.data, 0) {
  const auto or_zero = [&](Node column) { return column ? column : context.graph.constant(0); };
  tape_ = &evaluator_.compile(Nodes{or_zero(weights), or_zero(cluster)});
  weights_ = weights ? tape_->result(0) : nullptr;
  clusters_ = cluster ? tape_->result(1) : nullptr;
}

void Grouping::load() {
  evaluator_.data_changed();
  tape_->run();
}

void SamplingUnits::begin(std::size_t rows, const double* weights, const double* cluster) {
  rows_ = rows;
  given_ = weights;
  is_clustered_ = cluster != nullptr;
  if (draws_within_rows()) {
    total_weight_ = std::accumulate(weights, weights + rows, 0.0);
    unit_count_ = std::round(total_weight_);
    return;
  }
  unit_of_row_.assign(rows, 0);
  std::map<double, std::uint32_t> units;
  for (std::size_t row = 0; row < rows; ++row) {
    if (given(row) == 0) continue;
    unit_of_row_[row] =
        is_clustered_ ? units.emplace(cluster[row], units.size()).first->second : row;
  }
  counts_.resize(is_clustered_ ? units.size() : rows);
  unit_count_ = static_cast<double>(counts_.size());
}

void SamplingUnits::draw(numerics::RandomStream stream) {
  numerics::random_kernels().fill_uniform(stream, 0, 0, uniforms_.data(), rows_);
  if (draws_within_rows()) {
    // A multinomial draw, as each row's binomial fraction of what is left.
    double units_left = unit_count_;
    double weight_left = total_weight_;
    for (std::size_t row = 0; row < rows_; ++row) {
      const double fraction =
          given_[row] == 0 ? 0 : given_[row] / std::max(weight_left, given_[row]);
      const double drawn = binomial_draw(units_left, fraction, uniforms_[row]);
      weights_[row] = drawn * (total_weight_ / unit_count_);
      units_left -= drawn;
      weight_left -= given_[row];
    }
    return;
  }
  std::ranges::fill(counts_, 0);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    ++counts_[std::min<std::size_t>(uniforms_[i] * unit_count_, counts_.size() - 1)];
  }
  for (std::size_t row = 0; row < rows_; ++row)
    weights_[row] = given(row) * counts_[unit_of_row_[row]];
}

std::size_t SamplingUnits::plan_omissions(std::size_t most, numerics::RandomStream stream) {
  if (draws_within_rows()) return rows_;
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
  if (draws_within_rows()) {
    const double size = std::min(given_[which], 1.0);
    std::copy_n(given_, rows_, weights_.begin());
    weights_[which] -= size;
    return {size, given_[which]};
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    weights_[row] = group_of_unit_[unit_of_row_[row]] == which ? 0 : given(row);
  }
  return {1, 1};
}

}  // namespace thetahat::procedures
