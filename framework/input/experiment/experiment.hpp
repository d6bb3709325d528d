// An experiment file, read and checked for form. What its names mean is the plan's business.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/errors/location.hpp"
#include "input/data/read_table.hpp"
#include "input/data/table.hpp"
#include "input/experiment/setting.hpp"
#include "input/language/syntax.hpp"

namespace thetahat::experiment {

/// `name = value`. TOML numbers, booleans and arrays become expressions too; strings are parsed.
struct Definition {
  Name name;
  language::Expression value;
};

struct Factor {
  Name name;
  /// Numbers, arrays of numbers, or text: here a string is a text level, not code.
  std::vector<language::Expression> levels;
  /// Each level as result tables show it: "0.5", "[1, 2]", "low".
  std::vector<std::string> labels;
};

/// An entry of `data.levels`. Numbers are in their shortest form.
struct LevelOrder {
  Name column;
  std::vector<Name> levels;
};

struct DataSource {
  Location where;
  std::string name;  ///< empty for a lone `[data]` without one

  std::optional<Name> file;  ///< as written: relative to the experiment's folder
  data::FileFormat format;
  std::optional<data::Table> columns;  ///< inline; a TOML nan is a missing value

  std::optional<language::Expression> rows;
  std::optional<language::Expression> sample;  ///< how many of the given rows or clusters to draw
  language::Statements draw;
  language::Statements simulate;

  std::optional<language::Expression> condition;  ///< `where`
  std::optional<Name> weights, by, cluster;
  std::vector<LevelOrder> levels;
};

struct ParameterEntry {
  language::Target target;  ///< the name, and its shape if one is given
  std::optional<language::Expression> lower, upper, start;
  /// Whether an earlier entry has the name, so that the brackets pick an element and give no shape.
  bool is_element = false;
  bool is_ordered = false;  ///< each element is at least the one before it
};

/// An estimator or optimizer: `"name"`, or `{ name = "name", option = value }`.
struct ComponentChoice {
  Name name;
  std::vector<Setting> options;  ///< as written: only the plugin knows which are code
};

struct DeriveEntry {
  Name name;
  language::Expression estimate;
  std::optional<language::Expression> se, lower, upper, df, p_value;
};

/// A method that another names.
struct MethodLink {
  Name name;
  std::size_t place = 0;  ///< among the experiment's methods
};

/// An entry of `test`: Wald's test of `restrictions`, or else a likelihood ratio.
struct TestEntry {
  Name name;
  std::optional<language::Expression> restrictions;
  MethodLink against;
};

struct ImputeEntry {
  Location where;
  std::vector<MethodLink> from;
  std::size_t times = 20, cycles = 10;
};

/// No experiment writes `none`.
enum class ErrorKind { observed, sandwich, robust, dispersion, none };
enum class IntervalKind { transformed, wald, profile, percentile, bca, parametric };

constexpr bool uses_scores(ErrorKind kind) {
  return kind == ErrorKind::sandwich || kind == ErrorKind::robust;
}
constexpr bool is_bootstrap(IntervalKind kind) { return kind >= IntervalKind::percentile; }

struct Tuning {
  std::vector<Factor> grid;
  std::size_t folds = 10;
  Name loss;
};

struct MethodEntry {
  Location where;
  Name name;
  language::Statements model;
  language::Statements prior;
  std::vector<ParameterEntry> parameters;
  std::vector<Name> known;
  ComponentChoice estimator;  ///< "mle", located at the method, if none is given
  std::optional<ComponentChoice> optimizer;
  std::optional<language::Expression> loss, penalty, decision;
  std::optional<Tuning> tune;
  std::vector<DeriveEntry> derive;
  std::vector<DeriveEntry> checks;  ///< the statistics of `check`, which have only an `estimate`
  std::vector<Definition> truth;
  std::vector<Name> without_truth;  ///< the estimands whose entry in `truth` is false
  bool has_truths = true;           ///< false for `truth = false`
  std::optional<ErrorKind> se;      ///< as written; the default depends on the data
  IntervalKind interval = IntervalKind::transformed;
  std::size_t resamples = 2000;
  std::size_t starts = 0;  ///< 0 if the search chooses
  /// `integrate`: the points of quadrature for each effect. 0 is "auto", and 1 is "laplace".
  std::optional<std::size_t> quadrature_points;
  std::vector<TestEntry> tests;
  std::optional<language::Expression> condition, weights;  ///< its own `where` and `weights`
  std::optional<ImputeEntry> impute;
  bool keeps_missing = false, is_hidden = false;
  Location se_where, interval_where, starts_where, integrate_where, missing_where;

  // What later methods may need of it, as far as their text shows: see method_links.hpp.
  bool is_read = false;
  bool is_refitted = false;      ///< to their resamples or folds
  bool has_errors_read = false;  ///< in those refits
};

inline constexpr std::array<std::string_view, 4> built_in_losses{"squared", "absolute", "zero_one",
                                                                 "log"};

/// The rows to predict come from at most one of `file`, `columns`, `rows` and `folds`.
struct PredictEntry {
  Name target;
  std::vector<Name> losses;
  std::optional<Name> file;
  data::FileFormat format;  ///< `sheet` and `summary_rows`; the rest is as in the data source
  std::optional<data::Table> columns;
  std::optional<language::Expression> rows;
  std::size_t folds = 0;
  Location where;  ///< of the file or the columns, else of the table
};

/// Each scenario runs until the Monte Carlo error of `measure` is at most `mcse`.
struct PrecisionTarget {
  Name measure;
  double mcse = 0;
};

/// `[solve]`. Its factor is the last of the grid, and has every level that might be tried.
struct SolveEntry {
  Name estimand, measure;
  double target = 0;
};

/// `[report]`. An empty list stands for all.
struct ReportEntry {
  std::vector<Name> estimands, measures, methods;
  bool has_method_columns = false;
};

/// All that an experiment is read from.
struct ExperimentText {
  std::filesystem::path file;
  std::string toml;
  std::vector<std::string> overrides;  ///< each `--set KEY=VALUE`, in order
};

/// Every list is in the order of the file.
struct Experiment {
  ExperimentText text;
  std::filesystem::path folder;
  std::string title;
  std::uint64_t seed = 0;
  double level = 0.95;
  std::uint64_t replications = 1;  ///< with a target, the most
  std::optional<PrecisionTarget> target;
  std::optional<double> timeout;  ///< seconds for one fit
  std::vector<Definition> constants;
  std::vector<Factor> grid;
  std::vector<Definition> losses;
  std::vector<Definition> null_values;
  std::vector<DataSource> sources;
  std::vector<MethodEntry> methods;
  std::optional<PredictEntry> predict;
  std::optional<SolveEntry> solve;
  ReportEntry report;

  /// A hidden method is only a step, and predicts nothing.
  bool predicts_by(const MethodEntry& method) const { return predict && !method.is_hidden; }
};

// Both throw an InputError.
ExperimentText load_experiment_text(const std::filesystem::path& file,
                                    std::vector<std::string> overrides);
Experiment read_experiment(const ExperimentText& text);

/// For a command that would read the data a second time, or in other processes. Throws an
/// InputError if a data file is a pipe.
void refuse_piped_data(const Experiment& experiment);

}  // namespace thetahat::experiment
