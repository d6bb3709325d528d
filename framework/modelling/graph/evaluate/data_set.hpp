#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/numerics/random.hpp"
#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// What a graph's columns and drawn values stand for. Once a tape is compiled the pointers stay
/// as they are; from one replication to the next only the numbers behind them change.
struct DataSet {
  std::size_t rows = 0;
  std::size_t capacity = 0;            ///< the greatest value that `rows` will ever have
  std::vector<const double*> columns;  ///< each the start of a Buffer
  std::vector<const double*> drawn;
  numerics::RandomStream stream;
  /// If these rows were chosen from another data set: that one, and each row's place in it.
  const DataSet* source = nullptr;
  const std::uint32_t* origins = nullptr;

  /// The data set whose rows a column of this extent has.
  const DataSet& with_extent(Extent extent) const {
    return extent == all_rows && source != nullptr ? *source : *this;
  }
  std::size_t length(Extent extent) const {
    return extent >= all_rows ? with_extent(extent).rows : extent;
  }
};

}  // namespace thetahat::graph
