// `sample`: the given rows as a population, from which each replication draws with replacement.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/numerics/buffer.hpp"
#include "modelling/graph/evaluate/data_set.hpp"
#include "study/scenario/source_table.hpp"

namespace thetahat::scenario {

/// Its units are clusters if the table has them, and otherwise rows. A row with a count is that
/// many units.
class Population {
 public:
  /// `size` is the number of units in a sample.
  Population(const SourceTable& table, const RowList& rows, bool are_weights_counts,
             std::size_t size);

  /// In a sample this column numbers the draws from 0, so that a cluster drawn twice is two.
  static std::optional<std::size_t> cluster_column(const SourceTable& table);

  std::size_t size() const { return size_; }
  std::size_t most_rows() const { return size_ * largest_unit_; }
  /// Fills a column of `most_rows` for each of the table's, and gives the number of rows.
  /// `uniforms` has room for `size`.
  std::size_t draw(numerics::RandomStream stream, numerics::Buffer& uniforms,
                   std::vector<numerics::Buffer>& columns) const;

 private:
  std::size_t unit_at(double uniform) const;

  const SourceTable* table_;
  std::size_t size_, largest_unit_ = 0;
  std::optional<std::size_t> clusters_, counts_;  ///< their columns
  std::vector<std::uint32_t> rows_;               ///< of the table, unit after unit
  std::vector<std::size_t> starts_;               ///< of each unit among them, and their end
  std::vector<double> cumulative_counts_;
};

}  // namespace thetahat::scenario
