// `columns = "method"`: a table with a column for each method.
#pragma once

#include <string>
#include <vector>

#include "report/cell_labels.hpp"
#include "report/terminal/text_table.hpp"

namespace thetahat::report {

class MethodColumns {
 public:
  /// The catalogue must outlive this object. `subject` heads the names of the figures.
  MethodColumns(const store::Catalogue& catalogue, const std::string& subject);

  /// An empty `text` adds nothing.
  void add(const store::Cell& cell, const std::string& estimand, const std::string& figure,
           const std::string& text);
  /// After each cell's figures. The rows go into the table with a scenario's last cell.
  void end_cell(std::size_t scenario, const store::Cell& cell);
  const TextTable& table() const { return table_; }

 private:
  const store::Catalogue& catalogue_;
  CellLabels labels_;
  TextTable table_;
  std::vector<std::vector<std::string>>
      rows_;  ///< the estimand, the figure, and each method's text
};

}  // namespace thetahat::report
