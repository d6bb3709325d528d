#include "report/tables/tables.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "report/fit_reader.hpp"

namespace thetahat::report {
namespace {

/// One cell's fits, with its labels encoded once.
struct CellExport {
  CellExport(const store::Store& store, const store::Cell& cell, std::uint64_t replications,
             const std::vector<std::string>& diagnostic_names, bool has_loo)
      : fits(store, cell, replications), entries(cell.estimands), scores(diagnostic_names.size()) {
    for (std::size_t k = 0; k < cell.scores.size(); ++k) {
      if (cell.scores[k].role != store::ScoreEntry::Role::diagnostic) continue;
      scores[std::ranges::find(diagnostic_names, cell.scores[k].measure) -
             diagnostic_names.begin()] = k;
    }
    for (std::size_t k = 0; k < store::loo_scores.size() && has_loo; ++k) {
      const std::optional<std::size_t> first = cell.first_loo_score();
      scores.push_back(first ? std::optional(*first + k) : std::nullopt);
    }
    method.text(cell.method);
    for (const store::EstimandEntry& estimand : cell.estimands)
      estimands.emplace_back().text(estimand.name);
  }

  FitReader fits;
  const std::vector<store::EstimandEntry>& entries;
  CsvCells method;
  std::vector<CsvCells> estimands;
  std::vector<std::optional<std::size_t>> scores;  ///< by last column, the place in cell.scores
};

/// The names of every estimator's diagnostics, in order of first appearance.
std::vector<std::string> diagnostic_names(const store::Catalogue& catalogue) {
  std::vector<std::string> names;
  for (const store::ScenarioEntry& scenario : catalogue.scenarios) {
    for (const store::Cell& cell : scenario.cells) {
      for (const store::ScoreEntry& score : cell.scores) {
        if (score.role == store::ScoreEntry::Role::diagnostic &&
            std::ranges::count(names, score.measure) == 0)
          names.push_back(score.measure);
      }
    }
  }
  return names;
}

bool any_has_loo(const store::Catalogue& catalogue) {
  return std::ranges::any_of(catalogue.scenarios, [](const store::ScenarioEntry& scenario) {
    return std::ranges::any_of(scenario.cells,
                               [](const store::Cell& cell) { return cell.loo_group != 0; });
  });
}

/// The prefix keeps a plugin's column apart from any that the table has or may gain.
std::vector<std::string> fit_columns(const std::vector<std::string>& diagnostics, bool has_loo) {
  std::vector<std::string> columns{
      "replication", "method", "status",       "message",   "rows",       "log_likelihood",
      "aic",         "bic",    "log_evidence", "objective", "iterations", "evaluations",
      "ks",          "ad",     "max_rhat",     "min_ess",   "divergences"};
  for (const std::string& name : diagnostics) columns.push_back("plugin." + name);
  if (has_loo) columns.insert(columns.end(), store::loo_scores.begin(), store::loo_scores.end());
  return columns;
}

void write_estimates(ResultsTable& table, std::uint64_t replication, const CellExport& cell,
                     const StoredFit& fit) {
  using enum store::EstimandField;
  for (std::size_t estimand = 0; estimand < cell.estimands.size(); ++estimand) {
    CsvCells& row = table.start_row();
    row.count(replication + 1).cells(cell.method).cells(cell.estimands[estimand]);
    for (const auto field : {estimate, se, lower, upper, truth, truth_cdf})
      row.number(fit.get(estimand, field));
    row.text(name_of(fit.status())).number(fit.degrees_of_freedom(estimand));
    row.number(fit.p_value(estimand, cell.entries[estimand]))
        .number(fit.get(estimand, denominator));
    table.end_row();
  }
}

void write_fit(ResultsTable& table, std::uint64_t replication, const CellExport& cell,
               const StoredFit& fit, bool is_study) {
  using enum store::FitField;
  CsvCells& row = table.start_row();
  row.count(replication + 1).cells(cell.method).text(name_of(fit.status())).text(fit.message());
  row.number(fit.get(rows)).number(fit.get(log_likelihood)).number(fit.aic()).number(fit.bic());
  for (const auto field : {log_evidence, objective, iterations, evaluations})
    row.number(fit.get(field));
  for (const auto field : {kolmogorov_smirnov, anderson_darling}) {
    is_study ? row.text("") : row.number(fit.get(field));
  }
  for (const auto field : {max_rhat, min_ess, divergences}) row.number(fit.get(field));
  for (const auto& place : cell.scores) place ? row.number(fit.score(*place)) : row.text("");
  table.end_row();
}

}  // namespace

void write_replications(const store::Store& store, const store::Catalogue& catalogue,
                        OutputFolder& output, const std::string& digest) {
  ResultsTable estimates(output.stage(estimates_file, digest), catalogue,
                         {"replication", "method", "estimand", "estimate", "se", "lower", "upper",
                          "truth", "truth_cdf", "status", "df", "p_value", "df2"});
  const std::vector<std::string> diagnostics = diagnostic_names(catalogue);
  const bool has_loo = any_has_loo(catalogue);
  ResultsTable fits(output.stage(fits_file, digest), catalogue, fit_columns(diagnostics, has_loo));

  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    estimates.start_scenario(scenario);
    fits.start_scenario(scenario);
    std::deque<CellExport> cells;
    for (const store::Cell& cell : catalogue.scenarios[scenario].cells) {
      cells.emplace_back(store, cell, catalogue.replications_of(scenario), diagnostics, has_loo);
    }
    for (std::uint64_t replication = 0; replication < catalogue.replications_of(scenario);
         ++replication) {
      for (CellExport& cell : cells) {
        const StoredFit fit = cell.fits.next();
        write_estimates(estimates, replication, cell, fit);
        write_fit(fits, replication, cell, fit, catalogue.replications > 1);
      }
    }
  }
  estimates.finish();
  fits.finish();
}

StudyTables::StudyTables(const store::Catalogue& catalogue, OutputFolder& output)
    : performance_(output.stage(performance_file), catalogue,
                   {"method", "estimand", "measure", "value", "mcse", "replications"}),
      comparisons_(
          output.stage(comparisons_file), catalogue,
          {"method", "baseline", "estimand", "measure", "difference", "mcse", "replications"}),
      failures_(output.stage(failures_file), catalogue,
                {"method", "status", "message", "count", "first_replication"}) {}

void StudyTables::add(std::size_t scenario, const store::Cell& cell,
                      const measures::Performance& performance) {
  performance_.start_scenario(scenario);
  for (std::size_t estimand = 0; estimand < cell.estimands.size(); ++estimand) {
    for (const measures::Measure& measure : performance.estimands[estimand].measures) {
      add_figure(cell, cell.estimands[estimand].name, measure);
    }
  }
  for (std::size_t k = 0; k < cell.scores.size(); ++k) {
    if (cell.scores[k].role != store::ScoreEntry::Role::measure) continue;
    add_figure(cell, cell.scores[k].estimand, {cell.scores[k].measure, performance.scores[k]});
  }
  add_figure(cell, "", {"failure_rate", performance.failure_rate});

  failures_.start_scenario(scenario);
  for (const measures::FailureGroup& group : performance.failures) {
    CsvCells& row = failures_.start_row();
    row.text(cell.method).text(name_of(group.status)).text(group.message);
    row.count(group.count).count(group.first_replication + 1);
    failures_.end_row();
  }
}

void StudyTables::add(std::size_t scenario, const store::Cell& cell, const store::Cell& baseline,
                      const std::vector<measures::Comparison>& comparisons) {
  comparisons_.start_scenario(scenario);
  for (const auto& [estimand, measure, difference] : comparisons) {
    CsvCells& row = comparisons_.start_row();
    row.text(cell.method).text(baseline.method).text(estimand).text(measure);
    row.number(difference.value).number(difference.mcse).count(difference.replications);
    comparisons_.end_row();
  }
}

void StudyTables::add_figure(const store::Cell& cell, std::string_view estimand,
                             const measures::Measure& measure) {
  CsvCells& row = performance_.start_row();
  row.text(cell.method).text(estimand).text(measure.name);
  row.number(measure.figure.value).number(measure.figure.mcse).count(measure.figure.replications);
  performance_.end_row();
}

void StudyTables::finish() {
  performance_.finish();
  comparisons_.finish();
  failures_.finish();
}

}  // namespace thetahat::report
