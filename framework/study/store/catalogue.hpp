// What the current experiment is, as far as tables need to know: they load no plugin or data.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace thetahat::store {

struct EstimandEntry {
  std::string name;
  double null_value = 0;      ///< what `rejection` tests
  bool has_interval = false;  ///< the method aims at an interval, so a missing one is a miss
  bool has_fixed_truth = false;
  std::optional<double> least_variance;  ///< the Cramér-Rao bound
  bool is_parameter = false;
  std::string argument;  ///< "shape of gamma", for a parameter that is named as its family names it
  /// If its p-value is to be made from its error: the ends of the domain on whose unconstrained
  /// scale its interval is symmetric.
  std::optional<std::array<double, 2>> wald_scale;
  /// It is the statistic of a predictive check, and its interval is the range of its replicates.
  bool is_check = false;
  bool is_test = false;  ///< its estimate is a statistic, and its only measure is `rejection`
  double size = 0;       ///< 1 - level: a stored p-value of at most this rejects
  /// The user has asked about its test: it is one, or has its own p-value or an entry in [null].
  bool is_tested = false;
  std::optional<bool> is_null_true;  ///< if the scenario's truths tell
  bool is_shown = true;  ///< false only in the catalogue that the report shows, and so not stored

  /// 1 - level may have rounded to just below a p-value that equals it.
  bool rejects(double p_value) const { return p_value <= size * (1 + 5e-10); }
};

/// A number that each replication gives, and whose mean is a measure: a loss, say.
struct ScoreEntry {
  /// A prediction's two risks come together, in this order, and have a table of their own. A
  /// diagnostic is an estimator's own column of fits.csv, and no measure. Nor are the
  /// `loo_scores`, which come together and in order.
  enum class Role { measure, training_risk, test_risk, diagnostic, loo };

  std::string measure;
  std::string estimand;
  Role role = Role::measure;
};

inline constexpr std::array loo_scores{"elpd_loo", "elpd_loo_se", "p_loo", "max_pareto_k",
                                       "elpd_waic"};

/// A random effect that is integrated out.
struct EffectEntry {
  std::string name;
  /// For each column of its grouping, the labels of the codes. A study keeps none, and a column of
  /// numbers has none.
  std::vector<std::vector<std::string>> labels;
};

/// One method in one scenario.
struct Cell {
  std::string method;
  std::string
      key;  ///< a hash of all that its results depend on; cells with one key have the same results
  std::vector<EstimandEntry> estimands;
  std::vector<ScoreEntry> scores;
  /// Cells of one scenario with the same number, other than 0, have AICs that can be compared.
  std::size_t aic_group = 0;
  std::size_t evidence_group = 0;     ///< as `aic_group`, for Bayes factors
  std::vector<std::string> outcomes;  ///< the values of the predicted target, if they are few
  std::string optimizer;              ///< empty if the method has none
  std::size_t loo_group = 0;          ///< as `aic_group`, for elpd_loo
  std::vector<EffectEntry> effects;
  bool is_hidden = false;  ///< it is a step: in the CSV files, but not in the report

  /// The place of the first of the `loo_scores`, if it has them.
  std::optional<std::size_t> first_loo_score() const {
    for (std::size_t k = 0; k < scores.size(); ++k) {
      if (scores[k].role == ScoreEntry::Role::loo) return k;
    }
    return std::nullopt;
  }
};

struct ScenarioEntry {
  std::string source;
  std::vector<std::string> levels;  ///< one for each of the catalogue's factors
  std::vector<Cell> cells;
  std::optional<std::uint64_t> stopped_at;  ///< where a precision target was met
                                            /// The place of the method that the others are compared
                                            /// with: the first that is not hidden.
  std::size_t baseline() const {
    return std::ranges::find(cells, false, &Cell::is_hidden) - cells.begin();
  }

  /// The scenario's place in the experiment, from 0, if the catalogue leaves others out. It is not
  /// stored.
  std::optional<std::size_t> place;
  /// Under [solve]: which setting of the other factors it has, and which level of the solved one.
  std::size_t setting = 0, level = 0;
};

/// `[solve]`.
struct Goal {
  std::size_t factor = 0;  ///< its place among the catalogue's
  double from = 0, step = 1;
  std::size_t levels = 0;  ///< 0 if nothing is solved
  std::string estimand, measure;
  double target = 0;
  bool rises = true;  ///< whether the measure is to be at least the target, or at most

  double value_at(std::size_t level) const { return from + static_cast<double>(level) * step; }
};

/// `[report]`. An empty list stands for all.
struct ReportChoice {
  std::vector<std::string> estimands, measures, methods;
  bool has_method_columns = false;
};

struct Catalogue {
  std::string title;
  double level = 0.95;
  std::uint64_t replications = 1;
  std::vector<std::string> factors;
  std::vector<ScenarioEntry> scenarios;
  bool predicts = false;
  bool tests_null = false;            ///< the user has asked about `rejection`
  std::vector<std::string> warnings;  ///< given while the experiment was planned
  Goal goal;
  ReportChoice report;

  bool compares_optimizers() const {
    std::set<std::string_view> optimizers{""};
    for (const Cell& cell : scenarios[0].cells) optimizers.insert(cell.optimizer);
    return replications > 1 && optimizers.size() > 2;
  }

  std::uint64_t replications_of(std::size_t scenario) const {
    return scenarios[scenario].stopped_at.value_or(replications);
  }
};

}  // namespace thetahat::store
