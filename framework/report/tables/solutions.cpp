#include "report/tables/solutions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "base/text/text.hpp"
#include "report/figures/fit_figures.hpp"
#include "report/figures/grid_plots.hpp"
#include "report/number_text.hpp"
#include "report/tables/results_table.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

std::size_t first_scenario(const measures::LevelSearch& search) {
  return search.tried().begin()->second.scenario;
}

}  // namespace

std::string SolutionReport::level_text(std::optional<std::size_t> level) const {
  constexpr double rounding = 1e-9;
  if (!level) return "";
  const double value = goal_.value_at(*level);
  return std::abs(value) < rounding * goal_.step ? "0" : fmt::format("{:.12g}", value);
}

std::string SolutionReport::figure_name() const {
  std::string name = goal_.measure == "rejection" ? "power" : goal_.measure;
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string SolutionReport::setting_of(const measures::LevelSearch& search) const {
  std::string text;
  for (const VaryingFactor& other : design_.factors()) {
    const std::string& level = other.levels[other.level_in[first_scenario(search)]];
    if (other.name != factor() && !level.empty())
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", other.name, level);
  }
  return text::printable(text);
}

std::string SolutionReport::origin_of(const measures::LevelSearch& search,
                                      std::size_t method) const {
  const std::string setting = setting_of(search);
  return (design_.methods().size() > 1 ? " by " + design_.quoted(method) : "") +
         (setting.empty() ? "" : " at " + setting);
}

bool SolutionReport::is_null_true(const measures::LevelSearch& search, std::size_t method) const {
  return goal_.measure == "rejection" &&
         std::ranges::all_of(search.tried(), [&](const auto& entry) {
           const std::vector<store::EstimandEntry>& all =
               design_.cell(entry.second.scenario, method).estimands;
           return std::ranges::find(all, goal_.estimand, &store::EstimandEntry::name)
                      ->is_null_true == true;
         });
}

const measures::Figure* SolutionReport::size_beside(const measures::LevelSearch& search,
                                                    std::size_t method, std::size_t level) const {
  for (const auto& [place, other] : searches_) {
    if (place.second == method && other.tried().contains(level) && is_null_true(other, method) &&
        factors_apart(design_.catalogue(), search, other) == 1)
      return &other.tried().at(level).figure;
  }
  return nullptr;
}

void SolutionReport::write(OutputFolder& output) const {
  if (goal_.levels == 0) return;
  store::Catalogue settings{.factors = design_.catalogue().factors};
  const auto solved = static_cast<std::ptrdiff_t>(goal_.factor);
  settings.factors.erase(settings.factors.begin() + solved);
  for (const auto& [place, search] : searches_) {
    const store::ScenarioEntry& first = design_.catalogue().scenarios[first_scenario(search)];
    const std::optional<measures::Solution> solution = search.solution();
    store::ScenarioEntry& setting =
        settings.scenarios.emplace_back(store::ScenarioEntry{first.source, first.levels});
    setting.levels.erase(setting.levels.begin() + solved);
    setting.place = solution ? search.tried().at(solution->level).scenario
                             : search.tried().rbegin()->second.scenario;
  }
  ResultsTable table(
      output.stage(solutions_file), settings,
      {"method", "estimand", "measure", "target", "factor", "value", "lower", "upper"});
  std::size_t next = 0;
  for (const auto& [place, search] : searches_) {
    table.start_scenario(next++);
    CsvCells& row = table.start_row()
                        .text(design_.cell(0, place.second).method)
                        .text(goal_.estimand)
                        .text(goal_.measure);
    row.number(goal_.target).text(factor());
    const std::optional<measures::Solution> found = search.solution();
    row.text(found ? level_text(found->level) : "")
        .text(found ? level_text(found->lower) : "")
        .text(found ? level_text(found->upper) : "");
    table.end_row();
  }
  table.finish();
}

std::vector<std::string> SolutionReport::warnings() const {
  constexpr std::size_t most = 5;
  std::vector<std::string> sentences;
  for (const auto& [place, search] : searches_) {
    if (search.solution() || search.next() || is_null_true(search, place.second) ||
        sentences.size() == most)
      continue;
    sentences.push_back(text::printable(fmt::format(
        "the target is out of reach{}: at {} = {} the {} of '{}' is {}; raise 'to' in [solve]",
        origin_of(search, place.second), factor(), level_text(goal_.levels - 1), figure_name(),
        goal_.estimand, with_error(search.tried().rbegin()->second.figure))));
  }
  return sentences;
}

void SolutionReport::finish(std::ostream& terminal, Page& page) const {
  constexpr std::size_t most_sentences = 2;
  if (searches_.empty()) return;
  std::vector<TextTable::Heading> headings = design_.labels().headings(
      {{factor()}, {"lower 95%"}, {"upper 95%"}, {figure_name()}, {"size"}});
  const auto solved = static_cast<std::ptrdiff_t>(goal_.factor + design_.labels().names().size() -
                                                  design_.catalogue().factors.size());
  headings.erase(headings.begin() + solved);
  TextTable table(headings);
  std::vector<std::string> sentences;
  const std::string aim =
      fmt::format("a {} of {} for {}", figure_name(),
                  goal_.rises ? percent(goal_.target) : rounded(goal_.target), goal_.estimand);
  for (const auto& [place, search] : searches_) {
    const std::optional<measures::Solution> found = search.solution();
    if (!found && is_null_true(search, place.second) && searches_.size() > design_.methods().size())
      continue;
    std::vector<std::string> cells{search.next() ? "not yet found" : "out of reach", "", "", "",
                                   ""};
    if (found) {
      const measures::Figure* const size = size_beside(search, place.second, found->level);
      cells = {level_text(found->level), level_text(found->lower),
               found->upper ? level_text(found->upper) : "over " + level_text(goal_.levels - 1),
               with_error(search.tried().at(found->level).figure),
               size != nullptr ? with_error(*size) : ""};
    }
    if (found && sentences.size() < most_sentences) {
      sentences.push_back(
          fmt::format("It takes {} = {} (95% Monte Carlo interval {} to {}) to reach {}{}{}.",
                      factor(), cells[0], cells[1], cells[2], aim, origin_of(search, place.second),
                      cells[4].empty() ? "" : "; the size there is " + cells[4]));
    }
    std::vector<std::string> row =
        design_.labels().row(first_scenario(search), design_.cell(0, place.second), cells);
    row.erase(row.begin() + solved);
    table.add(row);
  }
  const std::string title =
                        text::printable(fmt::format("The least {} that gives {}", factor(), aim)),
                    caption = table.caption();
  terminal << Terminal::behind(terminal).paragraph(title + (caption.empty() ? "" : ": " + caption))
           << '\n';
  table.print(terminal, solutions_file);
  terminal << '\n';
  page.add_table("solutions", title, table, solutions_file,
                 "The ends are those of a 95% Monte Carlo interval. Monte Carlo standard errors "
                 "are in brackets.");
  if (sentences.empty())
    sentences = {fmt::format("No level of {} that was tried gives {}.", factor(), aim)};
  page.answer.insert(page.answer.begin(), sentences.begin(), sentences.end());
  plot(page);
}

void SolutionReport::plot(Page& page) const {
  plots::Chart chart{
      .title = fmt::format("The {} of {}, by {}", figure_name(), goal_.estimand, factor())};
  std::vector<bool> shown(design_.methods().size());
  std::optional<std::size_t> setting;
  for (const auto& [place, search] : searches_) {
    const std::size_t method = place.second;
    if (setting != place.first && chart.panels.size() == FactorialDesign::most_panels) break;
    if (std::exchange(setting, place.first) != place.first) {
      const bool is_size = is_null_true(search, method);
      chart.panels.push_back({.x = {.label = factor()},
                              .y = {.label = is_size ? "size" : figure_name(),
                                    .is_percent = goal_.rises,
                                    .from_zero = true},
                              .marks = {plots::horizontal_rule(
                                  is_size ? 1 - design_.catalogue().level : goal_.target)}});
      chart.panels.back().title = setting_of(search);
    }
    if (method >= shown.size()) continue;
    shown[method] = true;
    std::vector<Reading> readings;
    std::vector<double> along;
    for (const auto& [level, tried] : search.tried()) {
      readings.push_back(reading_of(tried.scenario, method, tried.figure));
      along.push_back(goal_.value_at(level));
    }
    add_series(chart.panels.back(), readings, along, plots::series_style(method), 0);
    if (const std::optional<measures::Solution> found = search.solution())
      chart.panels.back().marks.push_back(plots::vertical_rule(
          goal_.value_at(found->level), plots::series_style(method).faded(0.45)));
  }
  chart.legend = design_.legend(shown);
  add_chart(page.illustrations, "solve", std::move(chart),
            fmt::format("Each point is a level that was tried. The dashed line is the target, or "
                        "the nominal size, and an upright line is an answer. {}",
                        monte_carlo_bars));
}

}  // namespace thetahat::report
