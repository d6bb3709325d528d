// The rows of [predict]'s `file` or `columns`, in the slots and codes of the rows that were fitted.
#pragma once

#include <string>
#include <vector>

#include "base/numerics/buffer.hpp"
#include "study/plan/prediction/prediction_code.hpp"

namespace thetahat::plan {

struct NewRows {
  std::vector<numerics::Buffer> columns;  ///< by slot; empty for a slot that is not needed
  std::vector<std::uint32_t> rows;        ///< the complete rows of this scenario's group
  std::vector<double> weights;            ///< for every row; 0 for a row whose loss is unknown
  std::string hash;                       ///< of the other fields, for the result key
};

/// Gives one row without columns if `[predict]` has neither `file` nor `columns`. Throws an
/// InputError for a missing column, or for a level that the fit never saw.
NewRows load_new_rows(const SlotsNeeded& needed, const PredictionTask& task);

}  // namespace thetahat::plan
