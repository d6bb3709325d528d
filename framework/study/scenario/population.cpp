#include "study/scenario/population.hpp"

#include <algorithm>
#include <cmath>

#include "study/scenario/names_read.hpp"

namespace thetahat::scenario {
namespace {

std::optional<std::size_t> given_column(const SourceTable& table, const std::optional<Name>& name) {
  if (!name || names_made(table.source()).contains(name->text)) return std::nullopt;
  return table.find(name->text);
}

}  // namespace

std::optional<std::size_t> Population::cluster_column(const SourceTable& table) {
  return table.source().sample ? given_column(table, table.source().cluster) : std::nullopt;
}

Population::Population(const SourceTable& table, const RowList& rows, bool are_weights_counts,
                       std::size_t size)
    : table_(&table), size_(size), clusters_(cluster_column(table)) {
  if (are_weights_counts && !clusters_) counts_ = given_column(table, table.source().weights);
  const auto cell = [&](std::optional<std::size_t> column, std::uint32_t row) {
    return column ? table.columns()[*column].values[row] : row + 1.0;
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!std::isnan(cell(clusters_, rows[i])) && cell(counts_, rows[i]) > 0)
      rows_.push_back(rows[i]);
  }
  std::ranges::stable_sort(rows_, {}, [&](std::uint32_t row) { return cell(clusters_, row); });
  double total = 0;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (i == 0 || cell(clusters_, rows_[i]) != cell(clusters_, rows_[i - 1])) starts_.push_back(i);
    largest_unit_ = std::max(largest_unit_, i + 1 - starts_.back());
    if (counts_) cumulative_counts_.push_back(total += cell(counts_, rows_[i]));
  }
  starts_.push_back(rows_.size());
}

std::size_t Population::unit_at(double uniform) const {
  const std::size_t units = starts_.size() - 1;
  if (!counts_)
    return std::min(static_cast<std::size_t>(uniform * static_cast<double>(units)), units - 1);
  return std::ranges::lower_bound(cumulative_counts_, uniform * cumulative_counts_.back()) -
         cumulative_counts_.begin();
}

std::size_t Population::draw(numerics::RandomStream stream, numerics::Buffer& uniforms,
                             std::vector<numerics::Buffer>& columns) const {
  constexpr std::uint32_t site = UINT32_MAX / 2;  // that no simulator reaches
  if (rows_.empty()) return 0;
  numerics::random_kernels().fill_uniform(stream, site, 0, uniforms.data(), size_);
  std::size_t next = 0;
  for (std::size_t k = 0; k < size_; ++k) {
    const std::size_t unit = unit_at(uniforms[k]);
    for (std::size_t i = starts_[unit]; i < starts_[unit + 1]; ++i, ++next) {
      for (std::size_t j = 0; j < columns.size(); ++j)
        columns[j][next] = table_->columns()[j].values[rows_[i]];
      if (clusters_) columns[*clusters_][next] = static_cast<double>(k);
      if (counts_) columns[*counts_][next] = 1;
    }
  }
  return next;
}

}  // namespace thetahat::scenario
