// An experiment that fits one kind of model, in several variants, to the random rows.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "end_to_end/properties/features.hpp"
#include "end_to_end/properties/sample.hpp"

namespace thetahat::testing {

/// Low, so that a bootstrap's ends rest on many resamples.
inline constexpr double analysis_level = 0.8;

/// The `id` of a row that the methods should leave out.
inline const std::string no_id = "none";

struct Analysis {
  /// With every variant that the kind and the design allow.
  Analysis(ModelKind model_kind, Design chosen_design);

  std::string toml() const;
  Trial run() const;

  ModelKind kind;
  Design design;
  std::vector<Variant> variants;  ///< a method for each
  Rows rows, new_rows;

  /// Puts a line of a table of results back in the units and spelling of the unchanged analysis.
  std::function<void(const std::string& table, Record& line)> restore;
};

/// A line of a table of results.
struct ResultLine {
  std::string table;
  Record cells;
};

/// By table, method, and estimand, row or loss.
using Results = std::map<std::string, ResultLine>;

/// The lines of fits.csv, estimates.csv, covariance.csv, predictions.csv and risk.csv, but for
/// those of a `part` that is "other". Throws unless every fit is `ok`.
Results results_of(const Analysis& analysis, const Trial& trial);
inline Results results_of(const Analysis& analysis) { return results_of(analysis, analysis.run()); }

/// The results of Analysis(kind, design), which are computed once.
const Results& unchanged_results(const ModelKind& kind, const Design& design);

}  // namespace thetahat::testing
