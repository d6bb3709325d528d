// What is reported of random effects: effects.csv, the variance components of a fit, and the share
// of a study's fits that are singular.
#pragma once

#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/cell_labels.hpp"
#include "report/fit_reader.hpp"
#include "report/output/output_folder.hpp"
#include "report/page/page.hpp"
#include "report/tables/results_table.hpp"

namespace thetahat::report {

inline constexpr const char* effects_file = "effects.csv";

/// Whether the experiment is no study, and has a method whose effects are integrated out.
bool has_effects(const store::Catalogue& catalogue);

/// For an experiment that is no study. Its arguments must outlive it.
class EffectsReport {
 public:
  EffectsReport(const store::Catalogue& catalogue, OutputFolder& output);

  void add(std::size_t scenario, std::size_t method, const StoredFit& fit);
  void finish(std::ostream& terminal, Page& page);

 private:
  const store::Catalogue& catalogue_;
  CellLabels labels_;
  std::optional<ResultsTable> table_;
  TextTable components_;
  plots::Chart caterpillars_{.title = "Random effects"};
};

class SingularFits {
 public:
  /// The catalogue must outlive this object.
  explicit SingularFits(const store::Catalogue& catalogue) : catalogue_(catalogue) {}

  void add(std::size_t scenario, std::size_t method, const store::Block& chunk);
  void finish(std::ostream& terminal, Page& page) const;

 private:
  const store::Catalogue& catalogue_;
  std::map<std::pair<std::size_t, std::size_t>, std::uint64_t> counts_;  ///< by scenario and method
};

}  // namespace thetahat::report
