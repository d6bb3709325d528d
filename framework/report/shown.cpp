#include "report/shown.hpp"

#include <algorithm>

namespace thetahat::report {
namespace {

bool is_chosen(const std::vector<std::string>& list, std::string_view name) {
  return list.empty() || std::ranges::count(list, name) > 0;
}

}  // namespace

bool shows_estimand(const store::Catalogue& catalogue, std::string_view name) {
  return is_chosen(catalogue.report.estimands, name) ||
         is_chosen(catalogue.report.estimands, name.substr(0, name.find('[')));
}

bool shows_measure(const store::Catalogue& catalogue, std::string_view name) {
  return is_chosen(catalogue.report.measures, name);
}

std::optional<store::Catalogue> shown_part(const store::Catalogue& whole) {
  const std::vector<std::string>& methods = whole.report.methods;
  if (methods.empty() && whole.report.estimands.empty() &&
      std::ranges::none_of(whole.scenarios[0].cells, &store::Cell::is_hidden))
    return std::nullopt;
  store::Catalogue shown = whole;
  for (store::ScenarioEntry& scenario : shown.scenarios) {
    std::erase_if(scenario.cells, [&](const store::Cell& cell) {
      return cell.is_hidden || !is_chosen(methods, cell.method);
    });
    std::ranges::stable_sort(scenario.cells, {}, [&](const store::Cell& cell) {
      return std::ranges::find(methods, cell.method);
    });
    for (store::Cell& cell : scenario.cells) {
      for (store::EstimandEntry& estimand : cell.estimands)
        estimand.is_shown = shows_estimand(whole, estimand.name);
    }
  }
  return shown;
}

}  // namespace thetahat::report
