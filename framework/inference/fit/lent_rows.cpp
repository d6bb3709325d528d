#include "inference/fit/lent_rows.hpp"

#include <algorithm>
#include <numeric>

#include "base/loader/plugin_call.hpp"

namespace thetahat::fit {
namespace {

constexpr double most_written_out = 1e8;

}  // namespace

LentRows::LentRows(graph::Evaluator& evaluator, Node counts)
    : data_(evaluator.data()), counts_(counts ? &evaluator.compile({&counts, 1}) : nullptr) {}

void LentRows::list_origins() {
  counts_->run();
  const double* const counts = counts_->result(0);
  if (std::accumulate(counts, counts + data_.rows, 0.0) > most_written_out) {
    throw loader::PluginError(
        "this estimator gets each row as often as its weight says, so the weights must sum to at "
        "most 10^8");
  }
  origins_.clear();
  for (std::uint32_t row = 0; row < data_.rows; ++row) {
    if (counts[row] > 0)
      origins_.insert(origins_.end(), static_cast<std::size_t>(counts[row]), row);
  }
}

void LentRows::copy(const double* column, double* out) const {
  if (are_written_out()) {
    std::ranges::transform(origins_, out, [column](std::uint32_t row) { return column[row]; });
  } else {
    std::copy_n(column, data_.rows, out);
  }
}

}  // namespace thetahat::fit
