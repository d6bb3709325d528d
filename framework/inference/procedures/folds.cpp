#include "inference/procedures/folds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/numerics/hash.hpp"

namespace thetahat::procedures {

Refits::Refits(std::vector<fit::ProcedureMaker> makers, const fit::Context& context)
    : original_(context.data),
      weights_(std::max<std::size_t>(context.data.capacity, 1)),
      data_(context.data),
      context_(context.on(data_)),
      makers_(std::move(makers)),
      procedures_(makers_.size()) {
  data_.columns.push_back(weights_.data());
}

const fit::Fit& Refits::fit(std::size_t which, const Weights& weights) {
  data_.rows = original_.rows;
  data_.stream = original_.stream;
  std::ranges::copy(weights, weights_.begin());
  if (!procedures_[which]) procedures_[which] = makers_[which](context_);
  return procedures_[which]->fit();
}

void Folds::load() {
  grouping_.load();
  weights_.assign(data_.rows, 1);
  if (grouping_.weights() != nullptr)
    std::copy_n(grouping_.weights(), data_.rows, weights_.begin());
  rows_.resize(data_.rows);
  std::iota(rows_.begin(), rows_.end(), 0);
}

bool Folds::for_each(
    std::size_t count, const char* purpose,
    const std::function<bool(const Weights&, const predict::Cases&)>& visit) const {
  std::vector<std::uint32_t> rows = rows_;
  std::erase_if(rows, [&](std::uint32_t row) { return weights_[row] == 0; });
  std::vector<double> clusters;
  clusters.reserve(rows.size());
  for (const std::uint32_t row : rows)
    clusters.push_back(grouping_.clusters() != nullptr ? grouping_.clusters()[row] : row);
  SamplingUnits units(rows.size());
  units.begin(rows.size(), nullptr, clusters.data());
  const numerics::RandomStream stream{
      numerics::hash64(fmt::format("{} {}", purpose, data_.stream.key)), data_.stream.replication};

  const std::size_t folds = units.plan_omissions(count, stream);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    units.omit(fold);
    Weights training = weights_;
    std::vector<std::uint32_t> held_out;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (units.weights()[i] != 0) continue;
      training[rows[i]] = 0;
      held_out.push_back(rows[i]);
    }
    if (!visit(training, {data_, held_out, weights_.data()})) return false;
  }
  return true;
}

}  // namespace thetahat::procedures
