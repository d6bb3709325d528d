#include "report/terminal/study_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "base/text/text.hpp"
#include "report/number_text.hpp"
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

}  // namespace

StudySummary::StudySummary(const store::Catalogue& catalogue)
    : catalogue_(catalogue),
      labels_(catalogue),
      coverage_check_(catalogue),
      table_(labels_.headings({{"estimand", TextTable::Role::context},
                               {"truth"},
                               {"mean"},
                               {"bias"},
                               {"empirical se", TextTable::Role::detail},
                               {"rmse"},
                               {percent(catalogue.level) + " coverage"},
                               {"rejection"},
                               {"efficiency", TextTable::Role::detail},
                               {"no interval"},
                               {"failed"},
                               {"replications"}})),
      risks_(labels_.headings(
          {{"estimand", TextTable::Role::context}, {"loss", TextTable::Role::context}, {"risk"}})) {
}

void StudySummary::add(std::size_t scenario, const store::Cell& cell,
                       const measures::Performance& performance) {
  const std::optional<std::uint64_t> stopped_at = catalogue_.scenarios[scenario].stopped_at;
  for (std::size_t place = 0; place < cell.estimands.size(); ++place) {
    const measures::EstimandPerformance& estimand = performance.estimands[place];
    const std::string& name = cell.estimands[place].name;
    const std::string truth = truth_text(estimand);
    table_.add(labels_.row(
        scenario, cell,
        {name, truth, truth.empty() ? figure_text(estimand, "mean") : "",
         figure_text(estimand, "bias"), figure_text(estimand, "empirical_se"),
         figure_text(estimand, "rmse"), figure_text(estimand, "coverage"),
         catalogue_.tests_null || cell.estimands[place].is_check
             ? figure_text(estimand, "rejection")
             : "",
         figure_text(estimand, "efficiency"), proportion_text(estimand.find("no_interval")),
         proportion_text(&performance.failure_rate), stopped_at ? grouped(*stopped_at) : ""}));
    if (const measures::Figure* coverage = estimand.find("coverage");
        coverage != nullptr && coverage_check_.falls_short(*coverage)) {
      table_.flag(percent(catalogue_.level) + " coverage");
    }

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
    if (!estimand.empty())
      risks_.add(
          labels_.row(scenario, cell, {estimand, measure, with_error(performance.scores[k])}));
  }
  add_failures(scenario, cell, performance);
  add_undefined(scenario, cell, performance);
}

// The first few estimands are named once each, so that a large grid cannot crowd one out.
void StudySummary::add_undefined(std::size_t scenario, const store::Cell& cell,
                                 const measures::Performance& performance) {
  for (std::size_t place = 0; place < cell.estimands.size(); ++place) {
    const std::uint64_t lacking = performance.fits_without_value(place);
    if (lacking == 0) continue;
    const std::string& name = cell.estimands[place].name;
    if (undefined_.size() == most_warnings || undefined_.contains(name)) {
      ++further_undefined_;
      continue;
    }
    undefined_[name] = fmt::format(
        "'{}' by {}: it has no value in {} of {}, so its mean, bias and spread leave those out",
        text::printable(name), labels_.phrase(scenario, cell), grouped(lacking),
        counted(performance.usable_fits, "usable fit"));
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
  const std::string caption = table_.caption();
  out << Terminal::behind(out).paragraph(fmt::format(
      "{}{}{}{} replications, with {}", caption, caption.empty() ? "" : "; ",
      catalogue_.scenarios[0].stopped_at ? "up to " : "", grouped(catalogue_.replications),
      table_.empty() ? "no estimand to measure" : "Monte Carlo errors in brackets"));
  if (!table_.empty()) table_.print(out << '\n', performance_file);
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
  if (table_.empty()) return;
  page.add_table("performance", "Performance", table_, performance_file, rounding);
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
