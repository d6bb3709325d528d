#include "report/terminal/fit_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "report/number_text.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

constexpr const char* aic_limit =
    "AIC compares only fits without a prior to the same outcomes and rows.";
constexpr const char* aic_sets = "Each such set is ranked apart, from 1.";

std::string degrees_text(double degrees_of_freedom) {
  return rounded_to_place(degrees_of_freedom,
                          degrees_of_freedom == std::round(degrees_of_freedom) ? 0 : -1);
}

bool has_estimands(const store::Catalogue& catalogue) {
  return std::ranges::any_of(catalogue.scenarios, [](const store::ScenarioEntry& scenario) {
    return std::ranges::any_of(scenario.cells,
                               [](const store::Cell& cell) { return !cell.estimands.empty(); });
  });
}

}  // namespace

FitSummary::FitSummary(const store::Catalogue& catalogue)
    : catalogue_(catalogue),
      labels_(catalogue),
      has_estimands_(has_estimands(catalogue)),
      estimates_(labels_.headings({{"estimand", TextTable::Role::label},
                                   {"estimate"},
                                   {"se"},
                                   {"lower " + rounded(100 * catalogue.level) + "%"},
                                   {"upper " + rounded(100 * catalogue.level) + "%"},
                                   {"df"},
                                   {"df2"},
                                   {"p-value"},
                                   {"truth"}})),
      by_method_(catalogue, "figure"),
      fits_(labels_.headings(
          {{"status"}, {"log likelihood"}, {"AIC"}, {"rank"}, {"above best"}, {"KS"}, {"AD"}})) {}

void FitSummary::add(std::size_t scenario, const store::Cell& cell, const StoredFit& fit) {
  const Status status = fit.status();
  const bool stands = usable(status);
  add_estimates(scenario, cell, fit);
  by_method_.end_cell(scenario, cell);

  const double log_likelihood = fit.get(store::FitField::log_likelihood);
  const bool show_status = has_estimands_ || status != Status::ok || std::isnan(log_likelihood);
  lines_.push_back({&cell,
                    has_estimands_ && std::isfinite(fit.aic()) ? cell.aic_group : 0,
                    fit.aic(),
                    {std::string(show_status ? name_of(status) : ""),
                     stands ? rounded_to_place(log_likelihood, -3) : "",
                     has_estimands_ ? rounded_to_place(fit.aic(), -2) : ""},
                    {rounded_to_place(fit.get(store::FitField::kolmogorov_smirnov), -3),
                     rounded_to_place(fit.get(store::FitField::anderson_darling), -2)}});
  if (lines_.size() == catalogue_.scenarios[scenario].cells.size()) add_ranked_lines(scenario);
  if (status != Status::ok || !std::isnan(log_likelihood) || cell.estimands.empty()) {
    fits_worth_showing_ = true;
  }

  if (stands && fit.message().empty()) return;
  MessageList& list = stands ? notes_ : failures_;
  list.add({status, fit.message(), cell.method, labels_.phrase(scenario, cell)});
}

/// Comparable fits come together, the best first; those without a rival follow.
void FitSummary::add_ranked_lines(std::size_t scenario) {
  for (const Line& line : lines_) {
    const auto is_no_rival = [&](const Line& other) {
      return &other != &line && std::isfinite(other.aic) &&
             (line.aic_group == 0 || other.aic_group != line.aic_group);
    };
    if (has_estimands_ && std::isfinite(line.aic) && std::ranges::any_of(lines_, is_no_rival)) {
      has_incomparable_aics_ = true;
    }
  }
  for (Line& line : lines_) {
    if (std::ranges::count(lines_, line.aic_group, &Line::aic_group) < 2) line.aic_group = 0;
  }
  std::ranges::stable_sort(lines_, {}, [](const Line& line) {
    return line.aic_group == 0 ? std::pair(SIZE_MAX, 0.0) : std::pair(line.aic_group, line.aic);
  });
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    const auto best = std::ranges::find(lines_, line->aic_group, &Line::aic_group);
    std::vector<std::string> row = line->before_rank;
    row.push_back(line->aic_group == 0 ? "" : std::to_string(line - best + 1));
    row.push_back(line->aic_group == 0 ? "" : rounded_to_place(line->aic - best->aic, -2));
    row.insert(row.end(), line->after_rank.begin(), line->after_rank.end());
    fits_.add(labels_.row(scenario, *line->cell, row));
  }
  lines_.clear();
}

void FitSummary::add_estimates(std::size_t scenario, const store::Cell& cell,
                               const StoredFit& fit) {
  for (std::size_t estimand = 0; estimand < cell.estimands.size(); ++estimand) {
    const store::EstimandEntry& entry = cell.estimands[estimand];
    const double p_value = fit.p_value(estimand, entry);
    if (entry.is_check || !entry.is_shown ||
        !(usable(fit.status()) || (entry.is_test && p_value >= 0)))
      continue;
    const double se = fit.get(estimand, store::EstimandField::se);
    const double lower = fit.get(estimand, store::EstimandField::lower);
    const double upper = fit.get(estimand, store::EstimandField::upper);
    // An interval is some four standard errors wide.
    const double error = std::isnan(se) ? (upper - lower) / 4 : se;
    const double value = fit.get(estimand, store::EstimandField::estimate);
    const std::vector<std::string> row{
        entry.name,
        entry.is_test && value != std::round(value) ? rounded_to_place(value, -2)
                                                    : rounded_to_error(value, error),
        rounded_to_error(se, error),
        rounded_to_error(lower, error),
        rounded_to_error(upper, error),
        degrees_text(fit.degrees_of_freedom(estimand)),
        degrees_text(fit.get(estimand, store::EstimandField::denominator)),
        p_value_text(p_value),
        rounded(fit.get(estimand, store::EstimandField::truth))};
    estimates_.add(labels_.row(scenario, cell, row));
    if (!catalogue_.report.has_method_columns) continue;
    by_method_.add(cell, entry.name, "estimate (se)",
                   row[2].empty() ? row[1] : row[1] + " (" + row[2] + ")");
    by_method_.add(cell, entry.name, "p-value", p_value_text(p_value));
  }
}

void FitSummary::print(std::ostream& out) const {
  // Failed fits have no estimates, so fewer labels may vary among the estimates than among fits.
  const std::string caption = estimates().empty() ? fits_.caption() : estimates().caption();
  if (!caption.empty()) out << Terminal::behind(out).paragraph(caption) << '\n';
  if (!estimates().empty()) estimates().print(out, estimates_file);
  if (fits_worth_showing_) {
    if (!estimates().empty()) out << '\n';
    fits_.print(out, fits_file);
    const Terminal terminal = Terminal::behind(out);
    if (has_incomparable_aics_)
      out << '\n' << terminal.paragraph(aic_limit) << terminal.paragraph(aic_sets);
  }
  notes_.print(out);
  failures_.print(out);
}

void FitSummary::add_to(Page& page) const {
  failures_.add_to(page);
  notes_.add_to(page);
  if (!estimates().empty()) {
    page.add_table("estimates", "Estimates", estimates(), estimates_file,
                   "Standard errors set the digits that are shown.");
  }
  if (!fits_worth_showing_) return;
  std::string caption = has_incomparable_aics_ ? fmt::format("{} {}", aic_limit, aic_sets) : "";
  if (std::ranges::count(fits_.view().columns, "KS", [](const auto& c) { return c.heading.text; }) >
      0) {
    caption += caption.empty() ? "" : " ";
    caption += "KS and AD are the Kolmogorov-Smirnov and Anderson-Darling distances from the data.";
  }
  page.add_table("fits", "Fits", fits_, fits_file, caption);
}

}  // namespace thetahat::report
