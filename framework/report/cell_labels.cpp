#include "report/cell_labels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

/// A computed level, such as 0.30000000000000004, is shown as it was meant.
std::string shortened(const std::string& level) {
  constexpr std::size_t full_precision = 16;
  if (level.size() < full_precision || level.find('.') == std::string::npos) return level;
  const std::optional<double> number = read_number(level);
  return number ? fmt::format("{:.8g}", *number) : level;
}

}  // namespace

CellLabels::CellLabels(const store::Catalogue& catalogue)
    : catalogue_(catalogue),
      several_sources_(std::ranges::any_of(catalogue.scenarios,
                                           [&](const store::ScenarioEntry& scenario) {
                                             return scenario.source !=
                                                    catalogue.scenarios[0].source;
                                           })),
      names_(catalogue.factors) {
  if (several_sources_) names_.insert(names_.begin(), "data");
  varies_.assign(names_.size(), true);
  for (std::size_t factor = 0; factor < catalogue.factors.size(); ++factor) {
    varies_[factor + (several_sources_ ? 1 : 0)] =
        std::ranges::any_of(catalogue.scenarios, [&](const store::ScenarioEntry& scenario) {
          return scenario.levels[factor] != catalogue.scenarios[0].levels[factor];
        });
  }
}

std::vector<std::string> CellLabels::levels(std::size_t scenario) const {
  const store::ScenarioEntry& entry = catalogue_.scenarios[scenario];
  std::vector<std::string> shown;
  if (several_sources_) shown.push_back(entry.source);
  for (const std::string& level : entry.levels) shown.push_back(shortened(level));
  return shown;
}

std::vector<TextTable::Heading> CellLabels::headings(
    const std::vector<TextTable::Heading>& others) const {
  std::vector<TextTable::Heading> all;
  all.reserve(names_.size() + 1 + others.size());
  for (const std::string& name : names_) all.push_back({name, TextTable::Role::context});
  all.push_back({"method", TextTable::Role::context});
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

std::vector<std::string> CellLabels::row(std::size_t scenario, const store::Cell& cell,
                                         const std::vector<std::string>& others) const {
  std::vector<std::string> all = levels(scenario);
  all.push_back(cell.method);
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

std::string CellLabels::phrase(std::size_t scenario, const store::Cell& cell) const {
  const std::vector<std::string> shown = levels(scenario);
  std::string text = cell.method;
  const char* joint = " at ";
  for (std::size_t place = 0; place < names_.size(); ++place) {
    if (shown[place].empty()) continue;
    text += fmt::format("{}{} = {}", joint, names_[place], shown[place]);
    joint = ", ";
  }
  return text::printable(text);
}

std::string CellLabels::setting(std::size_t scenario) const {
  const std::vector<std::string> shown = levels(scenario);
  std::string text;
  for (std::size_t place = 0; place < names_.size(); ++place) {
    if (shown[place].empty() || !varies_[place]) continue;
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", names_[place], shown[place]);
  }
  return text::printable(text);
}

}  // namespace thetahat::report
