// The CSV tables of a results folder. docs/results.md describes their columns.
#pragma once

#include <cstddef>
#include <string>

#include "report/output/output_folder.hpp"
#include "report/tables/results_table.hpp"
#include "study/measures/comparisons.hpp"
#include "study/measures/performance.hpp"
#include "study/store/catalogue.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {

inline constexpr const char* estimates_file = "estimates.csv";
inline constexpr const char* fits_file = "fits.csv";
inline constexpr const char* data_file = "data.csv";
inline constexpr const char* performance_file = "performance.csv";
inline constexpr const char* comparisons_file = "comparisons.csv";
inline constexpr const char* failures_file = "failures.csv";

/// Stages estimates.csv and fits.csv, by scenario, replication, method and estimand. `digest` is
/// for an export. Throws an InputError if the run is unfinished.
void write_replications(const store::Store& store, const store::Catalogue& catalogue,
                        OutputFolder& output, const std::string& digest = {});

/// performance.csv, comparisons.csv and failures.csv, written as each cell is measured.
class StudyTables {
 public:
  StudyTables(const store::Catalogue& catalogue, OutputFolder& output);

  void add(std::size_t scenario, const store::Cell& cell, const measures::Performance& performance);
  void add(std::size_t scenario, const store::Cell& cell, const store::Cell& baseline,
           const std::vector<measures::Comparison>& comparisons);
  void finish();

 private:
  void add_figure(const store::Cell& cell, std::string_view estimand,
                  const measures::Measure& measure);

  ResultsTable performance_;
  ResultsTable comparisons_;
  ResultsTable failures_;
};

}  // namespace thetahat::report
