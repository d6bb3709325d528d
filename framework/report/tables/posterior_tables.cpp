#include "report/tables/posterior_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <ostream>

#include "report/cell_labels.hpp"
#include "report/number_text.hpp"
#include "report/tables/results_table.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/terminal.hpp"
#include "study/store/block_reader.hpp"

namespace thetahat::report {
namespace {

void write_draws(ResultsTable& table, const store::Cell& cell, std::span<const double> numbers) {
  const auto chains = static_cast<std::size_t>(numbers[0]);
  const auto length = static_cast<std::size_t>(numbers[1]);
  const std::size_t count = chains * length;
  CsvCells method;
  method.text(cell.method);
  std::vector<CsvCells> names(std::min(cell.estimands.size(), (numbers.size() - 2) / count));
  for (std::size_t i = 0; i < names.size(); ++i) names[i].text(cell.estimands[i].name);
  for (std::size_t d = 0; d < count; ++d) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      CsvCells& row = table.start_row().cells(method).count(d / length + 1).count(d % length + 1);
      row.cells(names[i]).number(numbers[2 + i * count + d]);
      table.end_row();
    }
  }
}

struct Figures {
  const store::Cell* cell;
  double log_evidence, max_rhat, min_ess, divergences;
};

/// "1 : 4267" against the best of the methods that explain the same outcomes, if there are others.
std::string bayes_factor(const Figures& own, const std::vector<Figures>& all) {
  const Figures* best = &own;
  std::size_t rivals = 0;
  for (const Figures& other : all) {
    if (other.cell->evidence_group != own.cell->evidence_group || std::isnan(other.log_evidence))
      continue;
    ++rivals;
    if (other.log_evidence > best->log_evidence) best = &other;
  }
  if (rivals < 2 || std::isnan(own.log_evidence)) return "";
  if (best == &own) return "best";
  const double gap = best->log_evidence - own.log_evidence;
  if (gap > 700) return fmt::format("1 : 10^{:.0f}", gap / std::numbers::ln10);
  return fmt::format("1 : {:.4g}", std::exp(gap));
}

TextTable loo_table(const FactorialDesign& design, const PredictiveFindings& findings) {
  TextTable table(design.labels().headings({{"elpd_loo"},
                                            {"se"},
                                            {"rank"},
                                            {"below best"},
                                            {"paired se"},
                                            {"p_loo"},
                                            {"max Pareto k"},
                                            {"elpd_waic", TextTable::Role::detail}}));
  for (const std::vector<LooReading>& rivals : findings.loo_rivals) {
    for (std::size_t k = 0; k < rivals.size(); ++k) {
      const LooReading& own = rivals[k];
      const bool is_ranked = rivals.size() > 1;
      table.add(design.labels().row(
          own.scenario, design.cell(own.scenario, own.method),
          {rounded_to_place(own.elpd, -1), rounded_to_place(own.se, -1),
           is_ranked ? std::to_string(k + 1) : "", is_ranked ? rounded_to_place(own.gap, -1) : "",
           k > 0 ? rounded_to_place(own.gap_se, -1) : "",
           rounded_to_place(own.effective_parameters, -1), rounded_to_place(own.max_pareto_k, -2),
           rounded_to_place(own.elpd_waic, -1)}));
    }
  }
  return table;
}

TextTable checks_table(const FactorialDesign& design, const PredictiveFindings& findings) {
  const std::string level = percent(design.catalogue().level);
  TextTable table(design.labels().headings({{"check", TextTable::Role::label},
                                            {"observed"},
                                            {"lower " + level},
                                            {"upper " + level},
                                            {"p-value"}}));
  for (const CheckReading& check : findings.checks) {
    // The range is some four sds wide.
    const double sd = (check.upper - check.lower) / 4;
    table.add(design.labels().row(
        check.scenario, design.cell(check.scenario, check.method),
        {check.name, rounded_to_error(check.observed, sd), rounded_to_error(check.lower, sd),
         rounded_to_error(check.upper, sd), p_value_text(check.p_value)}));
  }
  return table;
}

}  // namespace

void report_predictive(const FactorialDesign& design, const PredictiveFindings& findings,
                       std::ostream& terminal, Page& page) {
  if (const TextTable table = loo_table(design, findings); !table.empty()) {
    print_section(terminal, "Leaving one out", table, fits_file);
    page.add_table("loo", "Leaving one out", table, fits_file,
                   "A greater elpd is a better prediction of rows that were left out. Only fits to "
                   "the same outcomes and rows are ranked together.");
  }
  if (const TextTable table = checks_table(design, findings); !table.empty()) {
    print_section(terminal, "Predictive checks", table, estimates_file);
    page.add_table("checks", "Predictive checks", table, estimates_file,
                   "The range is that of data drawn from the fitted model, and the p-value is the "
                   "share of them that reach the observed statistic.");
  }
}

void report_posteriors(const store::Store& store, const store::Catalogue& catalogue,
                       OutputFolder& output, std::ostream& terminal, Page& page) {
  std::optional<ResultsTable> draws;
  const CellLabels labels(catalogue);
  TextTable summary(labels.headings(
      {{"log evidence"}, {"Bayes factor"}, {"max R-hat"}, {"min ESS"}, {"divergences"}}));
  for (std::size_t scenario = 0;
       catalogue.replications == 1 && scenario < catalogue.scenarios.size(); ++scenario) {
    std::vector<Figures> all;
    for (const store::Cell& cell : catalogue.scenarios[scenario].cells) {
      store::BlockReader reader(store, cell, 1);
      const store::Block& fit = *reader.next();
      const auto get = [&](store::FitField field) { return fit.column(field)[0]; };
      all.push_back({&cell, get(store::FitField::log_evidence), get(store::FitField::max_rhat),
                     get(store::FitField::min_ess), get(store::FitField::divergences)});
      if (fit.attachment(store::draws_attachment).size() <= 2) continue;
      if (!draws) {
        draws.emplace(output.stage(draws_file), catalogue,
                      std::vector<std::string>{"method", "chain", "draw", "estimand", "value"});
      }
      draws->start_scenario(scenario);
      write_draws(*draws, cell, fit.attachment(store::draws_attachment));
    }
    for (const Figures& own : all) {
      if (std::isnan(own.log_evidence) && std::isnan(own.divergences)) continue;
      summary.add(labels.row(scenario, *own.cell,
                             {rounded_to_place(own.log_evidence, -2), bayes_factor(own, all),
                              rounded_to_place(own.max_rhat, -3), rounded_to_place(own.min_ess, 0),
                              rounded_to_place(own.divergences, 0)}));
    }
  }
  if (draws) draws->finish();
  if (summary.empty()) return;
  print_section(terminal, "Posteriors", summary, fits_file);
  page.add_table("posteriors", "Posteriors", summary, fits_file, "");
}

}  // namespace thetahat::report
