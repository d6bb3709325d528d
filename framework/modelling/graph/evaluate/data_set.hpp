#pragma once

#include <cstddef>
#include <vector>

#include "base/numerics/random.hpp"

namespace thetahat::graph {

/// What a graph's columns and drawn values stand for. Once a tape is compiled the pointers stay
/// as they are; from one replication to the next only the numbers behind them change.
struct DataSet {
  std::size_t rows = 0;
  std::size_t capacity = 0;            ///< the greatest value that `rows` will ever have
  std::vector<const double*> columns;  ///< each the start of a Buffer
  std::vector<const double*> drawn;
  numerics::RandomStream stream;
};

}  // namespace thetahat::graph
