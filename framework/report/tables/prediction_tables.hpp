// risk.csv and predictions.csv, and their summaries for the terminal and the page.
#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "report/cell_labels.hpp"
#include "report/figures/grid_plots.hpp"
#include "report/fit_reader.hpp"
#include "report/output/output_folder.hpp"
#include "report/tables/results_table.hpp"

namespace thetahat::report {

inline constexpr const char* risk_file = "risk.csv";
inline constexpr const char* predictions_file = "predictions.csv";

bool has_risks(const store::Catalogue& catalogue);
bool has_predictions(const store::Catalogue& catalogue);

class PredictionTables {
 public:
  /// The catalogue must outlive this object.
  PredictionTables(const store::Catalogue& catalogue, OutputFolder& output);

  /// Adds a study's cell, given the mean of each score; or a run's single fit.
  void add(std::size_t scenario, std::size_t method, const std::vector<measures::Figure>& scores);
  void add(std::size_t scenario, std::size_t method, const StoredFit& fit);
  void finish();

  void print(std::ostream& out) const;
  void add_predictions_to(Page& page) const;
  void add_risks_to(Page& page, const FactorialDesign& design) const;

  /// For each loss, the test risks, with the training risks as their companions.
  const std::vector<PlottedQuantity>& risks() const { return risks_; }

 private:
  void add_lines(std::size_t scenario, const store::Cell& cell, const StoredFit& fit);

  const store::Catalogue& catalogue_;
  CellLabels labels_;
  std::optional<ResultsTable> risk_file_, predictions_file_;
  TextTable risk_summary_, prediction_summary_;
  std::size_t predictions_ = 0;
  std::vector<PlottedQuantity> risks_;
};

}  // namespace thetahat::report
