#include "report/terminal/study_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/shown.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

constexpr std::size_t most_warnings = 5;

std::string figure_text(const measures::EstimandPerformance& estimand, std::string_view measure) {
  const measures::Figure* figure = estimand.find(measure);
  return figure == nullptr ? "" : with_error(*figure);
}

std::string truth_text(const measures::EstimandPerformance& estimand) {
  if (estimand.fixed_truth) return rounded(*estimand.fixed_truth);
  return estimand.find("bias") == nullptr ? "" : "varies";
}

/// A proportion p, to two digits of the lesser of p and 1 - p. Empty for 0, so that a column of
/// zeros is left out.
std::string proportion_text(const measures::Figure* proportion) {
  if (proportion == nullptr || !(proportion->value > 0)) return "";
  return rounded_to_error(proportion->value, std::min(proportion->value, 1 - proportion->value));
}

std::vector<std::string> measures_shown(const store::Catalogue& catalogue) {
  if (!catalogue.report.measures.empty()) return catalogue.report.measures;
  std::vector<std::string> measures{"mean",       "bias",        "empirical_se",
                                    "rmse",       "coverage",    "rejection",
                                    "efficiency", "no_interval", "failure_rate"};
  if (catalogue.goal.levels > 0 && std::ranges::count(measures, catalogue.goal.measure) == 0)
    measures.insert(measures.end() - 3, catalogue.goal.measure);
  return measures;
}

TextTable::Heading heading_of(const std::string& measure, const store::Catalogue& catalogue) {
  std::string text = measure == "coverage"       ? percent(catalogue.level) + " coverage"
                     : measure == "failure_rate" ? "failed"
                                                 : measure;
  std::ranges::replace(text, '_', ' ');
  const bool is_detail =
      catalogue.report.measures.empty() && (measure == "empirical_se" || measure == "efficiency");
  return {text, is_detail ? TextTable::Role::detail : TextTable::Role::value};
}

std::vector<TextTable::Heading> performance_headings(const std::vector<std::string>& measures,
                                                     const store::Catalogue& catalogue) {
  std::vector<TextTable::Heading> headings{{"estimand", TextTable::Role::context}, {"truth"}};
  for (const std::string& measure : measures) headings.push_back(heading_of(measure, catalogue));
  headings.push_back({"replications"});
  return headings;
}

/// Unless the user has chosen the measures, it is empty for one that would say little.
std::string measure_text(const std::string& measure, const store::EstimandEntry& entry,
                         const measures::EstimandPerformance& estimand,
                         const measures::Performance& performance,
                         const store::Catalogue& catalogue) {
  if (!catalogue.report.measures.empty())
    return measure == "failure_rate" ? with_error(performance.failure_rate)
                                     : figure_text(estimand, measure);
  if (measure == "failure_rate") return proportion_text(&performance.failure_rate);
  if (measure == "no_interval") return proportion_text(estimand.find(measure));
  if (measure == "mean" && !truth_text(estimand).empty()) return "";
  if (measure == "rejection" && !catalogue.tests_null && !entry.is_check && !entry.is_tested)
    return "";
  return figure_text(estimand, measure);
}

}  // namespace

StudySummary::StudySummary(const store::Catalogue& catalogue)
    : catalogue_(catalogue),
      labels_(catalogue),
      coverage_check_(catalogue),
      measures_(measures_shown(catalogue)),
      table_(labels_.headings(performance_headings(measures_, catalogue))),
      by_method_(catalogue, "measure"),
      risks_(labels_.headings(
          {{"estimand", TextTable::Role::context}, {"loss", TextTable::Role::context}, {"risk"}})) {
}

void StudySummary::add_estimand(std::size_t scenario, const store::Cell& cell, std::size_t place,
                                const measures::Performance& performance) {
  const measures::EstimandPerformance& estimand = performance.estimands[place];
  const store::EstimandEntry& entry = cell.estimands[place];
  std::vector<std::string> row{entry.name, truth_text(estimand)};
  for (const std::string& measure : measures_) {
    row.push_back(measure_text(measure, entry, estimand, performance, catalogue_));
    if (catalogue_.report.has_method_columns)
      by_method_.add(cell, entry.name, heading_of(measure, catalogue_).text, row.back());
  }
  const std::optional<std::uint64_t> stopped_at = catalogue_.scenarios[scenario].stopped_at;
  row.push_back(stopped_at ? grouped(*stopped_at) : "");
  table_.add(labels_.row(scenario, cell, row));
  if (const measures::Figure* coverage = estimand.find("coverage");
      coverage != nullptr && coverage_check_.falls_short(*coverage))
    table_.flag(heading_of("coverage", catalogue_).text);
}

void StudySummary::add(std::size_t scenario, const store::Cell& cell,
                       const measures::Performance& performance) {
  for (std::size_t place = 0; place < cell.estimands.size(); ++place) {
    const measures::EstimandPerformance& estimand = performance.estimands[place];
    const std::string& name = cell.estimands[place].name;
    if (!cell.estimands[place].is_shown) continue;
    add_estimand(scenario, cell, place, performance);
    if (!estimand.variance_in_doubt) continue;
    if (doubtful_variances_.size() == most_warnings) {
      ++further_doubtful_variances_;
    } else {
      doubtful_variances_.push_back(
          fmt::format("'{}' by {}", text::printable(name), labels_.phrase(scenario, cell)));
    }
  }
  for (std::size_t k = 0; k < cell.scores.size(); ++k) {
    const auto& [measure, estimand, role] = cell.scores[k];
    if (!estimand.empty() && shows_estimand(catalogue_, estimand) &&
        shows_measure(catalogue_, measure))
      risks_.add(
          labels_.row(scenario, cell, {estimand, measure, with_error(performance.scores[k])}));
  }
  by_method_.end_cell(scenario, cell);
  add_failures(scenario, cell, performance);
  add_undefined(scenario, cell, performance);
}

// The first few estimands are named once each, so that a large grid cannot crowd one out.
void StudySummary::add_undefined(std::size_t scenario, const store::Cell& cell,
                                 const measures::Performance& performance) {
  for (std::size_t place = 0; place < cell.estimands.size(); ++place) {
    const bool is_test = cell.estimands[place].is_test;
    const std::uint64_t lacking = is_test ? performance.estimands[place].without_p_value
                                          : performance.fits_without_value(place);
    if (lacking == 0 || !cell.estimands[place].is_shown) continue;
    const std::string& name = cell.estimands[place].name;
    if (undefined_.size() == most_warnings || undefined_.contains(name)) {
      ++further_undefined_;
      continue;
    }
    undefined_[name] = fmt::format(
        "'{}' by {}: it has no value in {} of {}, {}", text::printable(name),
        labels_.phrase(scenario, cell), grouped(lacking),
        counted(performance.usable_fits, "usable fit"),
        is_test ? "which count as not rejecting" : "so its mean, bias and spread leave those out");
  }
}

// A line for each status, under its commonest message; failures.csv has the others.
void StudySummary::add_failures(std::size_t scenario, const store::Cell& cell,
                                const measures::Performance& performance) {
  struct Total {
    const measures::FailureGroup* commonest;
    std::uint64_t count = 0;
  };
  std::map<Status, Total> totals;
  for (const measures::FailureGroup& group : performance.failures) {
    Total& total = totals.try_emplace(group.status, Total{&group}).first->second;
    total.count += group.count;
    if (group.count > total.commonest->count &&
        group.message != measures::FailureTally::other_messages) {
      total.commonest = &group;
    }
  }
  for (const auto& [status, total] : totals) {
    std::string place =
        fmt::format("{}: {} of {}, such as replication {}", labels_.phrase(scenario, cell),
                    grouped(total.count), grouped(catalogue_.replications_of(scenario)),
                    total.commonest->first_replication + 1);
    if (total.count > total.commonest->count) place += "; the messages vary";
    failures_.add({status, total.commonest->message, cell.method, place, total.count});
  }
}

void StudySummary::print(std::ostream& out) const {
  const std::string caption = table().caption();
  out << Terminal::behind(out).paragraph(fmt::format(
      "{}{}{}{} replications, with {}", caption, caption.empty() ? "" : "; ",
      catalogue_.scenarios[0].stopped_at ? "up to " : "", grouped(catalogue_.replications),
      table().empty() ? "no estimand to measure" : "Monte Carlo errors in brackets"));
  if (!table().empty()) table().print(out << '\n', performance_file);
  if (!risks_.empty()) print_section(out, "Risks", risks_, performance_file);
  failures_.print(out);
}

void StudySummary::add_to(Page& page) const {
  const std::string rounding =
      "Monte Carlo standard errors are in brackets, and set the digits that are shown.";
  failures_.add_to(page);
  if (!risks_.empty())
    page.add_table("losses", "Risks", risks_, performance_file,
                   "A risk is a mean loss. " + rounding);
  if (table().empty()) return;
  page.add_table("performance", "Performance", table(), performance_file, rounding);
  const auto has_flag = [](const auto& column) {
    return std::ranges::count(column.flags, true) > 0;
  };
  if (std::ranges::any_of(page.tables.back().view.columns, has_flag)) {
    page.tables.back().flag_note = fmt::format(
        "A coverage in bold is below {} by more than chance allows.", rounded(catalogue_.level));
  }
}

std::vector<std::string> StudySummary::warnings() const {
  std::vector<std::string> sentences;
  sentences.reserve(undefined_.size() + doubtful_variances_.size() + 2);
  for (const auto& [name, sentence] : undefined_) sentences.push_back(sentence);
  if (further_undefined_ > 0) {
    sentences.push_back(fmt::format("usable fits lack a value in {} of the table",
                                    counted(further_undefined_, "more row")));
  }
  for (const std::string& subject : doubtful_variances_) {
    sentences.push_back(
        subject +
        ": one replication supplies over 5% of the squared error, so the variance may not exist "
        "and the Monte Carlo errors may be far too small");
  }
  if (further_doubtful_variances_ > 0) {
    sentences.push_back(fmt::format("the variance may not exist in {} more rows of the table",
                                    grouped(further_doubtful_variances_)));
  }
  return sentences;
}

}  // namespace thetahat::report
