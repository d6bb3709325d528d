// The rows of [predict]'s `file` or `columns`, in the slots and codes of the rows that were fitted.
#pragma once

#include <string>
#include <vector>

#include "base/numerics/buffer.hpp"
#include "study/plan/prediction_code.hpp"

namespace thetahat::plan {

struct NewRows {
  std::vector<numerics::Buffer> columns;  ///< by slot; empty for one that is not needed
  std::vector<std::uint32_t> rows;  ///< those to predict: of this scenario's group, and complete
  std::vector<double> weights;      ///< for every row; 0 for one that cannot be scored
  std::string hash;
};

/// With neither key, it is one row without columns. Throws an InputError for a column that is
/// lacking, or for a level that the fit never saw.
NewRows load_new_rows(const SlotsNeeded& needed, const PredictionTask& task);

}  // namespace thetahat::plan
