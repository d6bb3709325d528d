// The rows of a data set that a method keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/evaluate/row_list.hpp"

namespace thetahat::graph {

struct RowChoice {
  const RowList* kept;            ///< the rows that may be chosen. It must outlive a selection
  std::set<std::size_t> columns;  ///< the slots to copy
  std::optional<std::size_t> flag_slot;  ///< a column that must not be 0
  Node condition;                        ///< or none. It is evaluated on all the rows
};

/// Columns are copied only if some row may be left out.
class RowSelection {
 public:
  /// `source` must outlive it.
  RowSelection(const DataSet& source, const RowChoice& choice);
  RowSelection(const RowSelection&) = delete;
  RowSelection& operator=(const RowSelection&) = delete;

  /// To be called whenever the source has changed.
  void load();
  const DataSet& data() const { return data_; }
  /// A row's place in the source.
  std::size_t origin(std::size_t row) const { return has_all_rows_ ? row : chosen_[row]; }

 private:
  struct Copy {
    const double* from;
    numerics::Buffer to;
  };

  const DataSet& source_;
  const RowList& kept_;
  const double* flags_;
  bool has_all_rows_;
  std::optional<Evaluator> evaluator_;
  Tape* condition_ = nullptr;
  std::vector<Copy> copies_;
  std::vector<std::uint32_t> chosen_;
  DataSet data_;
};

}  // namespace thetahat::graph
